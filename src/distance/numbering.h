// Numbers the different keys that it meets, such as columns or characters, however large they are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace rankcover {

// Numbers start at 1, so that entry 0 of a table can stand for every key that was never added.
template <class Key>
class Numbering {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint32_t operator[](Key key) const { return slots_[find(key)].number; }

  std::uint32_t add(Key key) {
    if (const std::uint32_t known = (*this)[key]; known != 0) return known;
    if (3 * std::size_t{size_} > slots_.size()) grow();
    slots_[find(key)] = {key, ++size_};
    return size_;
  }

 private:
  static constexpr int kFirstBits = 7;

  struct Slot {
    Key key;
    std::uint32_t number;
  };

  // Multiplying by the golden ratio spreads a run of keys, such as an alphabet, without collisions.
  [[nodiscard]] std::size_t find(Key key) const {
    std::size_t at = (std::uint64_t{key} * 0x9E3779B97F4A7C15) >> shift_;
    // One test for both "empty" and "found", since which of them holds cannot be predicted.
    while (std::min<std::uint64_t>(slots_[at].number, slots_[at].key ^ key) != 0)
      at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void grow() {
    --shift_;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number != 0) slots_[find(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kFirstBits);
  int shift_ = 64 - kFirstBits;
  std::uint32_t size_ = 0;
};

}  // namespace rankcover
