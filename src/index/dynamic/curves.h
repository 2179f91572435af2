// Positions along space-filling curves through a grid of 2^32 steps on each axis.
#pragma once

#include "src/distance/chart.h"

namespace rankcover {

// For each axis, one number for each of kLanes cells.
using CellBlock = std::array<PerLane<std::uint32_t>, Chart::kMostAxes>;

// Both turn cells' steps into their keys, which have as many words, the most significant first.
[[nodiscard]] CellBlock z_order_keys(const CellBlock& steps, std::size_t axes);
[[nodiscard]] CellBlock hilbert_keys(const CellBlock& cells, std::size_t axes);

}  // namespace rankcover
