// Float32 coordinates for a vector metric, chosen from a sample so that rounding to them loses little.
// Its chart is the widest few columns.
#pragma once

#include <vector>

#include "src/distance/chart.h"

namespace rankcover {

class Frame final : public Chart {
 public:
  // The metric outlives the frame. Equal samples give equal frames.
  Frame(const VectorMetric& metric, const Points& sample, std::uint64_t total_rows);

  struct Encoded {
    std::span<const float> values;  // Valid until this thread's next call.
    float error;                    // See KeyScale.
  };
  [[nodiscard]] Encoded encode(RowBytes row, Role role) const {
    return verbatim_ && kind_ == Kind::kFloats ? Encoded{values_of<float>(row), least_error_}
                                               : convert(row, role);
  }

  [[nodiscard]] const VectorMetric& metric() const { return metric_; }
  [[nodiscard]] std::size_t dimensions() const { return order_.size(); }
  // Whether the coordinates are the rows' own values, with nothing rounded.
  [[nodiscard]] bool verbatim() const { return verbatim_; }
  // Whether sketches apply: the norm is Euclidean and no axis is periodic.
  [[nodiscard]] bool euclidean() const {
    return all_axes_.norm == Norm::kSquares && all_axes_.periods.empty();
  }
  [[nodiscard]] double unit() const { return unit_; }
  [[nodiscard]] const KeyScale& scale() const { return scale_; }
  // Dimensions from widest to narrowest, and all the axes in that order.
  [[nodiscard]] std::span<const std::uint32_t> order() const { return order_; }
  [[nodiscard]] const Axes& all_axes() const { return all_axes_; }

  [[nodiscard]] const Axes& axes() const override { return lead_axes_; }
  [[nodiscard]] double share() const override { return share_; }
  void locate(const Points& points, std::span<const Row> rows, Role role, float* lead, std::size_t stride,
              float* errors) const override;
  [[nodiscard]] float limit_for(RowBytes query, double distance, float error) const override;

 private:
  void choose_origin_and_unit(const Points& sample, double widest_deviation);
  void choose_axes(const std::vector<double>& deviations, std::uint64_t total_rows);
  void bound_errors();
  [[nodiscard]] Encoded convert(RowBytes row, Role role) const;

  const VectorMetric& metric_;
  Kind kind_;
  bool verbatim_ = false;
  std::vector<double> origin_;
  double unit_ = 1;
  float least_error_ = 0;
  KeyScale scale_;
  std::vector<std::uint32_t> order_;
  Axes all_axes_;
  Axes lead_axes_;
  double share_ = 1;
};

}  // namespace rankcover
