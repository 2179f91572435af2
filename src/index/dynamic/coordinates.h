// The rows' places in the chart, in units that suit building a tree.
#pragma once

#include "src/distance/space.h"

namespace rankcover {

// No product of a side for each axis can overflow or vanish. For that, far outliers are pulled in, which
// keeps their order on every axis.
class Coordinates {
 public:
  explicit Coordinates(const Space& space);

  [[nodiscard]] std::size_t axes() const { return axes_; }
  [[nodiscard]] const float* operator[](Row row) const { return &values_[row * axes_]; }
  // What to add to every side of a box for its volume.
  [[nodiscard]] float thickness() const { return thickness_; }

  // Where a row lies on one axis of a grid that cuts a cube around all the rows into 2^32 steps.
  [[nodiscard]] std::uint32_t step(Row row, std::size_t axis) const {
    return static_cast<std::uint32_t>(((*this)[row][axis] - corner_[axis]) * steps_per_unit_);
  }

 private:
  void rescale();
  void lay_grid();

  std::size_t axes_;
  Buffer<float> values_;
  float thickness_ = 0;
  std::array<double, Chart::kMostAxes> corner_{};
  double steps_per_unit_ = 0;
};

}  // namespace rankcover
