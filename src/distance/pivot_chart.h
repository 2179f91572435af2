// A chart for rows without coordinates: their lengths to a few pivots. By the triangle inequality, two rows
// differ on no axis by more than the length between them.
#pragma once

#include "src/distance/chart.h"

namespace rankcover {

class PivotChart final : public Chart {
 public:
  // Without the triangle inequality the chart has no axes, and every box is in reach.
  PivotChart(const Metric& metric, const Points& sample);

  [[nodiscard]] const Axes& axes() const override { return axes_; }
  [[nodiscard]] double share() const override { return share_; }
  void locate(const Points& points, std::span<const Row> rows, Role role, float* lead, std::size_t stride,
              float* errors) const override;
  [[nodiscard]] float limit_for(RowBytes query, double distance, float error) const override;

 private:
  const Metric& metric_;
  Points pivots_;
  Axes axes_{.norm = Norm::kMax, .power = 1, .periods = {}};
  double share_ = 0;
};

}  // namespace rankcover
