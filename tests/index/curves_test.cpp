#include "src/index/dynamic/curves.h"

#include <gtest/gtest.h>

#include <map>

namespace rankcover {
namespace {

using Words = std::vector<std::uint32_t>;

// The cells of a grid with `bits` on each axis, by their keys. Each step is shifted up by `shift`.
std::map<Words, Words> cells_by_key(CellBlock (*curve)(const CellBlock&, std::size_t), std::size_t axes,
                                    std::size_t bits, std::size_t shift) {
  std::map<Words, Words> cells;
  for (std::uint32_t first = 0; first >> axes * bits == 0; first += kLanes) {
    CellBlock steps{};
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      for (std::size_t axis = 0; axis < axes; ++axis)
        steps[axis][lane] = ((first + lane) >> axis * bits) % (1U << bits) << shift;
    }
    const CellBlock keys = curve(steps, axes);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      Words key;
      Words cell;
      for (std::size_t axis = 0; axis < axes; ++axis) {
        key.push_back(keys[axis][lane]);
        cell.push_back(steps[axis][lane] >> shift);
      }
      cells[key] = cell;
    }
  }
  return cells;
}

TEST(Curves, HilbertsVisitsEveryCellOnceAndCrossesOneFaceAtATime) {
  for (const auto& [axes, bits] : {std::pair(1U, 6U), {2U, 5U}, {3U, 3U}, {5U, 2U}, {9U, 1U}}) {
    // The coarsest cells, and the finest in one corner.
    for (const std::size_t shift : {32U - bits, 0U}) {
      const std::map<Words, Words> cells = cells_by_key(hilbert_keys, axes, bits, shift);
      ASSERT_EQ(cells.size(), 1U << axes * bits);
      for (auto next = cells.begin(), last = next++; next != cells.end(); last = next++) {
        int moved = 0;
        for (std::size_t axis = 0; axis < axes; ++axis)
          moved += std::abs(static_cast<int>(next->second[axis] - last->second[axis]));
        ASSERT_EQ(moved, 1) << axes << " axes, shifted by " << shift;
      }
    }
  }
}

TEST(Curves, AZOrderKeyGivesBackItsCell) {
  const std::map<Words, Words> cells = cells_by_key(z_order_keys, 3, 3, 9);
  ASSERT_EQ(cells.size(), 512U);
  for (const auto& [key, cell] : cells) {
    Words steps(3);
    for (std::size_t digit = 0; digit < 96; ++digit)
      steps[digit % 3] = steps[digit % 3] << 1 | (key[digit / 32] >> (31 - digit % 32) & 1);
    EXPECT_EQ(steps, (Words{cell[0] << 9, cell[1] << 9, cell[2] << 9}));
  }
}

}  // namespace
}  // namespace rankcover
