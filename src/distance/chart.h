// A few float coordinates for each row, in which rows are never further apart than they really are.
// Boxes in a chart bound k-d nodes and whole shards.
#pragma once

#include <span>

#include "src/core/points.h"
#include "src/distance/metric.h"
#include "src/distance/norm.h"

namespace rankcover {

class Chart {
 public:
  static constexpr std::size_t kMostAxes = 16;

  virtual ~Chart() = default;

  [[nodiscard]] virtual const Axes& axes() const = 0;
  // How much of the data's variance lies in these axes, from 0 to 1.
  [[nodiscard]] virtual double share() const = 0;
  // Writes at most kLanes rows' coordinates, axis after axis, `stride` apart, and unless null their errors.
  virtual void locate(const Points& points, std::span<const Row> rows, Role role, float* lead,
                      std::size_t stride, float* errors) const = 0;
  // No box that holds a row within `distance` of the query has a larger key.
  [[nodiscard]] virtual float limit_for(RowBytes query, double distance, float error) const = 0;
};

}  // namespace rankcover
