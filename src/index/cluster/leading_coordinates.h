// Rows on their principal axes, of which any first few bound the Euclidean length from below.
#pragma once

#include "src/distance/projection.h"

namespace rankcover {

// Where no few axes hold most of the variance, a rotation would change nothing, and the frame's own
// coordinates serve.
class LeadingCoordinates {
 public:
  LeadingCoordinates(const Frame& frame, const Points& points);

  [[nodiscard]] bool rotated() const { return projection_.has_value(); }
  [[nodiscard]] std::size_t size() const {
    return rotated() ? projection_->dimensions() : frame_.dimensions();
  }
  // The first `count` coordinates of some rows, as floats in the frame's unit.
  [[nodiscard]] Points of(const Points& points, std::span<const Row> rows, Role role,
                          std::size_t count) const;

 private:
  const Frame& frame_;
  std::optional<Projection> projection_;
};

}  // namespace rankcover
