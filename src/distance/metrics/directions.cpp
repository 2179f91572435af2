// Cosine, angle and inner product. Each orders rows as a Euclidean distance between other points does.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "src/distance/kernels/reference_sums.h"
#include "src/distance/metrics/makers.h"
#include "src/distance/metrics/weights.h"

namespace rankcover {
namespace {

class DirectionMetric : public VectorMetric {
 public:
  DirectionMetric(const MetricOptions& options, DataShape shape, std::size_t extra_dimensions)
      : VectorMetric({.dimensions = shape.columns + extra_dimensions, .periods = {}}),
        kind_(shape.kind),
        weights_(options.weights, 2, shape.kind) {}

  void prepare(Points& points, std::span<const Id> ids) const override { weights_.check_range(points, ids); }
  // The square root of the rounding in a sum of products.
  double noise() const override { return std::sqrt(0x1p-53 * static_cast<double>(geometry().dimensions + 64)); }
  bool is_zero_row(RowBytes row) const override {
    return visit_dense(kind_, [&]<class T>(T) {
      const std::span<const T> values = values_of<T>(row);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] != 0 && weights_.root(i) != 0) return false;
      }
      return true;
    });
  }

 protected:
  // A power of two that brings a row to where products of its squares stay in range. Float32 always is.
  [[nodiscard]] double safe_scale(RowBytes row) const {
    if (kind_ != Kind::kDoubles) return 1;
    double largest = 0;
    const std::span<const double> values = values_of<double>(row);
    for (std::size_t i = 0; i < values.size(); ++i) largest = std::max(largest, std::abs(values[i]) * weights_.root(i));
    return largest == 0 ? 1 : std::ldexp(1.0, std::min(-std::ilogb(largest), 1000));
  }

  struct Scaled {
    Products sums;
    double first_scale;
    double second_scale;
  };
  [[nodiscard]] Scaled products(RowBytes first, RowBytes second) const {
    const Products sums = product_sums(kind_, weights_.values(), first, second);
    const auto safe = [](double squares) { return squares > 1e-150 && squares < 1e150; };
    if (safe(sums.first_squared) && safe(sums.second_squared)) return {sums, 1, 1};
    const double first_scale = safe_scale(first);
    const double second_scale = safe_scale(second);
    return {product_sums(kind_, weights_.values(), first, second, first_scale, second_scale), first_scale, second_scale};
  }

  [[nodiscard]] double row_length(RowBytes row) const {
    const Scaled own = products(row, row);
    return std::sqrt(own.sums.first_squared) / own.first_scale;
  }

  void place_on_sphere(RowBytes row, double* coordinates) const {
    const Scaled own = products(row, row);
    weights_.place(row, own.first_scale / std::sqrt(own.sums.first_squared), coordinates);
  }

  template <class Distance>
  static void for_each_row(const Points& points, std::span<const Row> rows, double* out, const Distance& distance) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i + 1 < rows.size()) points.prefetch(rows[i + 1]);
      out[i] = distance(points[rows[i]]);
    }
  }

  Kind kind_;
  Weights weights_;
};

// Lengths are chords of the unit sphere.
class Cosine final : public DirectionMetric {
 public:
  Cosine(const MetricOptions& options, DataShape shape) : DirectionMetric(options, shape, 0) {}

  void distances(RowBytes query, const Points& points, std::span<const Row> rows, double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) {
      const Products sums = products(query, row).sums;
      return std::clamp(1 - sums.cross / std::sqrt(sums.first_squared * sums.second_squared), 0.0, 2.0);
    });
  }
  double length(RowBytes /*query*/, double distance) const override { return std::sqrt(2 * distance); }
  std::optional<double> zero_row_distance() const override { return 1; }
  void place(RowBytes row, Role /*role*/, double* coordinates) const override { place_on_sphere(row, coordinates); }
};

class Angle final : public DirectionMetric {
 public:
  Angle(const MetricOptions& options, DataShape shape) : DirectionMetric(options, shape, 0) {}

  // From the diagonals of the unit vectors' rhombus, which unlike the arc cosine stays accurate near 0 and pi.
  void distances(RowBytes query, const Points& points, std::span<const Row> rows, double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) {
      const auto [sums, query_scale, row_scale] = products(query, row);
      // Right angles must tie with each other and with the zero rows.
      if (sums.cross == 0) return std::numbers::pi / 2;
      const Products diagonals = diagonal_sums(kind_, weights_.values(), query, row, query_scale / std::sqrt(sums.first_squared),
                                               row_scale / std::sqrt(sums.second_squared));
      return 2 * std::atan2(std::sqrt(diagonals.first_squared), std::sqrt(diagonals.second_squared));
    });
  }
  double length(RowBytes /*query*/, double distance) const override {
    return 2 * std::sin(std::min(distance, std::numbers::pi) / 2);
  }
  std::optional<double> zero_row_distance() const override { return std::numbers::pi / 2; }
  void place(RowBytes row, Role /*role*/, double* coordinates) const override { place_on_sphere(row, coordinates); }
};

// Stored rows, in units of the longest, are lifted onto the unit sphere by one more coordinate; queries lie on its
// equator. The chord between the two then falls as their inner product rises.
class Dot final : public DirectionMetric {
 public:
  Dot(const MetricOptions& options, DataShape shape) : DirectionMetric(options, shape, 1) {}

  double measure_longest(const Points& points) const override {
    double longest = 0;
    for (std::size_t row = 0; row < points.size(); ++row) longest = std::max(longest, row_length(points[row]));
    return longest;
  }
  // The floor keeps products that underflow within the noise.
  void set_longest(double length) override { longest_ = std::max(length, 1e-140); }

  void distances(RowBytes query, const Points& points, std::span<const Row> rows, double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) { return 0 - product_sums(kind_, weights_.values(), query, row).cross; });
  }
  double length(RowBytes query, double distance) const override {
    return std::sqrt(std::max(0.0, 2 + 2 * (distance / longest_ / row_length(query))));
  }
  bool symmetric() const override { return false; }
  std::optional<double> zero_row_distance() const override { return 0; }

  void place(RowBytes row, Role role, double* coordinates) const override {
    double& height = coordinates[geometry().dimensions - 1];
    if (role == Role::kQuery) {
      place_on_sphere(row, coordinates);
      height = 0;
    } else {
      weights_.place(row, 1 / longest_, coordinates);
      const double share = row_length(row) / longest_;
      height = std::sqrt(std::max(0.0, 1 - share * share));
    }
  }

 private:
  double longest_ = 1;
};

}  // namespace

MetricPointer make_cosine(const MetricOptions& options, DataShape shape) { return std::make_unique<Cosine>(options, shape); }

MetricPointer make_angle(const MetricOptions& options, DataShape shape) { return std::make_unique<Angle>(options, shape); }

MetricPointer make_dot(const MetricOptions& options, DataShape shape) { return std::make_unique<Dot>(options, shape); }

}  // namespace rankcover
