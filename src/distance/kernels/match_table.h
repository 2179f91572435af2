// Where each character occurs in a few strings: the table that bit-parallel edit distances look up.
#pragma once

#include <limits>
#include <span>

#include "src/core/points.h"
#include "src/distance/lanes.h"
#include "src/distance/numbering.h"

namespace rankcover {

using Text = std::span<const char32_t>;

// A set of positions has one bit for each character of each string. It is laid out word after word, with the
// strings side by side, `stride` to a word.
template <class Word>
class MatchTable {
 public:
  static constexpr std::size_t kBits = std::numeric_limits<Word>::digits;

  MatchTable() = default;
  MatchTable(const Points& strings, std::span<const Row> rows, std::size_t stride) : stride_(stride) {
    for (const Row row : rows) {
      const Text text = strings.row<char32_t>(row);
      words_ = std::max(words_, (text.size() + kBits - 1) / kBits);
      for (const char32_t character : text) {
        if (character >= kListed) {
          others_.add(character);
        } else if (listed_[character] == 0) {
          listed_[character] = ++listed_count_;
        }
      }
    }
    matches_.assign((listed_count_ + others_.size() + 1) * words_ * stride_, 0);
    occupied_.assign(words_ * stride_, 0);
    for (std::size_t place = 0; place < rows.size(); ++place) {
      const Text text = strings.row<char32_t>(rows[place]);
      for (std::size_t i = 0; i < text.size(); ++i) {
        const auto bit = static_cast<Word>(Word{1} << (i % kBits));
        const std::size_t at = i / kBits * stride_ + place;
        matches_[number_of(text[i]) * words_ * stride_ + at] |= bit;
        occupied_[at] |= bit;
      }
    }
  }

  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] const Word* matches(char32_t character) const {
    return matches_.data() + number_of(character) * occupied_.size();
  }
  // The positions that hold any character.
  [[nodiscard]] const Word* occupied() const { return occupied_.data(); }

 private:
  // The first characters of Unicode are found without hashing.
  static constexpr char32_t kListed = 255;

  [[nodiscard]] std::size_t number_of(char32_t character) const {
    if (character < kListed) [[likely]]
      return listed_[character];
    const std::size_t other = others_[character];
    return other + (other == 0 ? 0 : listed_count_);
  }

  std::array<std::uint8_t, kListed> listed_{};
  std::uint8_t listed_count_ = 0;
  Numbering others_;
  std::size_t words_ = 1;
  std::size_t stride_ = 0;
  Buffer<Word> matches_;
  Buffer<Word> occupied_;
};

}  // namespace rankcover
