// A frame's coordinates on principal axes, where rows are never further apart. Its chart is the first few.
#pragma once

#include "src/distance/frame.h"
#include "src/distance/principal_axes.h"

namespace rankcover {

class Projection final : public Chart {
 public:
  Projection(const Frame& frame, PrincipalAxes principal);

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] std::size_t dimensions() const { return principal_.count; }
  // The frame's, widened for the chart's rounding.
  [[nodiscard]] const KeyScale& scale() const { return scale_; }

  // Rounding moves a row's first `count` projected coordinates by at most this much of its offset.
  [[nodiscard]] float drift(std::size_t count) const;

  struct Bounds {
    float error;   // See KeyScale; it covers the frame and the chart.
    float offset;  // The row's distance from the mean.
  };
  // Writes the first `count` coordinates of at most kLanes rows, row after row.
  void project(const Points& points, std::span<const Row> rows, Role role, std::size_t count,
               float* projected, Bounds* bounds) const;

  [[nodiscard]] const Axes& axes() const override { return lead_axes_; }
  [[nodiscard]] double share() const override { return principal_.lead_share; }
  void locate(const Points& points, std::span<const Row> rows, Role role, float* lead, std::size_t stride,
              float* errors) const override;
  [[nodiscard]] float limit_for(RowBytes query, double distance, float error) const override;

 private:
  const Frame& frame_;
  PrincipalAxes principal_;
  Axes lead_axes_{.count = kMostAxes, .periods = {}};
  KeyScale scale_;
};

}  // namespace rankcover
