// The doubling dimension at each scale: how many balls of half its radius it takes to cover a ball.
#pragma once

#include "src/analysis/ruler.h"
#include "src/analysis/spread.h"

namespace rankcover {

// Covers the rows greedily, in their order, with balls round some of them, and returns how many.
[[nodiscard]] std::size_t count_cover(const Ruler& ruler, const Points& points, std::vector<Row> rows,
                                      double radius);

// One ball, of radius 2^scale.
struct BallCover {
  int scale = 0;
  std::uint32_t rows = 0;  // Those that stood for it.
  std::uint32_t balls = 0;
};

// These are base-2 logarithms, but for the radius.
struct DoublingScale {
  double radius = 0;
  double of_mean = 0;
  double of_most = 0;
  double ceiling = 0;  // Of the mean number of rows, which no cover exceeds.
  Spread spread;
};

// A centre that has no cover at some scale needs one ball there.
[[nodiscard]] std::vector<DoublingScale> doubling_by_scale(std::span<const BallCover> covers,
                                                           std::size_t centres);

}  // namespace rankcover
