// Numbers the different keys that it meets, such as columns or characters, however large they are.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace rankcover {

// Numbers start at 1, so that entry 0 of a table can stand for every key that was never added.
class Numbering {
 public:
  // More room than is needed makes look-ups quicker.
  explicit Numbering(std::size_t room = 16) { make_room(room); }

  [[nodiscard]] std::size_t size() const { return keys_.size() - 1; }
  [[nodiscard]] std::uint32_t operator[](std::uint64_t key) const { return slots_[find(key)]; }

  std::uint32_t add(std::uint64_t key) {
    const std::size_t at = find(key);
    if (slots_[at] != 0) return slots_[at];
    keys_.push_back(key);
    const auto number = static_cast<std::uint32_t>(size());
    slots_[at] = number;
    if (kSlotsPerKey * size() > slots_.size()) make_room(size());
    return number;
  }

 private:
  static constexpr std::size_t kSlotsPerKey = 4;

  // Multiplying by the golden ratio spreads a run of keys, such as an alphabet, without collisions.
  [[nodiscard]] std::size_t find(std::uint64_t key) const {
    std::size_t at = (key * 0x9E3779B97F4A7C15) >> shift_;
    // One test for both "empty" and "found", since which of them holds cannot be predicted.
    while (std::min<std::uint64_t>(slots_[at], keys_[slots_[at]] ^ key) != 0)
      at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void make_room(std::size_t keys) {
    slots_.assign(std::bit_ceil(kSlotsPerKey * std::max<std::size_t>(1, keys)), 0);
    shift_ = 64 - std::countr_zero(slots_.size());
    for (std::uint32_t number = 1; number < keys_.size(); ++number) slots_[find(keys_[number])] = number;
  }

  std::vector<std::uint32_t> slots_;
  std::vector<std::uint64_t> keys_{0};  // By number.
  int shift_ = 0;
};

}  // namespace rankcover
