// The least keys between queries and boxes. `lead` is the queries' coordinates axis after axis, kLanes each.
#pragma once

#include "src/distance/lanes.h"
#include "src/distance/norm.h"

namespace rankcover {

// The active lanes whose limit reaches the box, which holds a low and a high end for each axis.
[[nodiscard]] LaneMask lanes_reaching_box(const Axes& axes, const float* lead, const float* box,
                                          const float* limits, LaneMask active);

// A block holds, for each axis, the low ends of this many boxes and then their high ends.
inline constexpr std::size_t kBlockBoxes = kVector;

struct alignas(64) BlockKeys {
  template <class T>
  using PerBox = std::array<T, kBlockBoxes>;

  std::array<PerBox<float>, kLanes> keys;  // Of the active lanes.
  PerBox<float> sums;                      // Over the active lanes.
  std::array<PerBox<std::uint32_t>, 2> lane_halves;

  [[nodiscard]] LaneMask lanes_reaching(std::size_t box) const {
    return LaneMask{lane_halves[1][box]} << 32 | lane_halves[0][box];
  }
};

// Its cost goes by the number of active lanes, which deep in a tree are few. Returns the boxes in reach.
std::uint32_t measure_block(const Axes& axes, const float* lead, const float* block, const float* limits,
                            LaneMask active, BlockKeys& out);

// Gives each lane to the nearest of `count` measured boxes, the first among equals.
void divide_among_boxes(const BlockKeys* blocks, std::size_t count, LaneMask lanes, LaneMask* shares);

}  // namespace rankcover
