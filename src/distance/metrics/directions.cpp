// Cosine, angle and inner product of dense rows. Each orders rows as a Euclidean distance between other
// points does.
#include "src/distance/metrics/directions.h"

#include "src/distance/metrics/sparse.h"
#include "src/distance/metrics/weights.h"

namespace rankcover {
namespace {

struct DenseSums {
  [[nodiscard]] Products products(RowBytes first, RowBytes second, double first_scale,
                                  double second_scale) const {
    return product_sums(kind, weights.values(), first, second, first_scale, second_scale);
  }
  [[nodiscard]] Products diagonals(RowBytes first, RowBytes second, double first_scale,
                                   double second_scale) const {
    return diagonal_sums(kind, weights.values(), first, second, first_scale, second_scale);
  }
  [[nodiscard]] double squares(RowBytes row, double scale) const {
    return products(row, row, scale, scale).cross;
  }
  [[nodiscard]] double largest(RowBytes row) const {
    return visit_dense(kind, [&]<class T>(T) {
      const std::span<const T> values = values_of<T>(row);
      double most = 0;
      for (std::size_t i = 0; i < values.size(); ++i) {
        most = std::max(most, std::abs(static_cast<double>(values[i])) * weights.root(i));
      }
      return most;
    });
  }

  Kind kind;
  Weights weights;
};

class DirectionMetric : public VectorMetric {
 public:
  DirectionMetric(const MetricOptions& options, DataShape shape, std::size_t extra_dimensions)
      : VectorMetric({.dimensions = shape.columns + extra_dimensions, .periods = {}}),
        directions_({shape.kind, Weights(options.weights, 2, shape.kind)}) {}

  // Smaller rows have no length that float64 can divide by, or, under dot, no products that it can tell
  // apart.
  void prepare(Points& points, std::span<const Id> ids) const override {
    weights().prepare(points, ids, symmetric() ? 1e-280 : 1e-140);
  }
  // The square root of the rounding in a sum of products.
  double noise() const override {
    return std::sqrt(0x1p-53 * static_cast<double>(geometry().dimensions + 64));
  }
  HashFamily hash_family() const override { return HashFamily::kHyperplanes; }
  bool is_zero_row(RowBytes row) const override {
    return visit_dense(directions_.sums().kind, [&]<class T>(T) {
      const std::span<const T> values = values_of<T>(row);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] != 0 && weights().root(i) != 0) return false;
      }
      return true;
    });
  }
  void place(RowBytes row, Role /*role*/, double* coordinates) const override {
    weights().place(row, directions_.unit_scale(row), coordinates);
  }

 protected:
  [[nodiscard]] const Weights& weights() const { return directions_.sums().weights; }

  template <class Distance>
  void from_products(RowBytes query, const Points& points, std::span<const Row> rows, double* out,
                     const Distance& distance) const {
    std::array<Products, 256> sums;
    for (std::size_t first = 0; first < rows.size(); first += sums.size()) {
      const std::span<const Row> some = rows.subspan(first, std::min(sums.size(), rows.size() - first));
      row_product_sums(weights().values(), query, points, some, sums.data());
      for (std::size_t i = 0; i < some.size(); ++i) *out++ = distance(points[some[i]], sums[i]);
    }
  }

  Directions<DenseSums> directions_;
};

// Lengths are chords of the unit sphere.
class Cosine final : public DirectionMetric {
 public:
  Cosine(const MetricOptions& options, DataShape shape) : DirectionMetric(options, shape, 0) {}

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    from_products(query, points, rows, out,
                  [&](RowBytes row, const Products& sums) { return directions_.cosine(query, row, sums); });
  }
  double length(RowBytes /*query*/, double distance) const override { return chord_of_cosine(distance); }
  double distance_at(double length) const override { return cosine_of_chord(length); }
  std::optional<double> zero_row_distance() const override { return 1; }
};

class Angle final : public DirectionMetric {
 public:
  Angle(const MetricOptions& options, DataShape shape) : DirectionMetric(options, shape, 0) {}

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) { return directions_.angle(query, row); });
  }
  double length(RowBytes /*query*/, double distance) const override { return chord_of_angle(distance); }
  double distance_at(double length) const override { return angle_of_chord(length); }
  std::optional<double> zero_row_distance() const override { return kRightAngle; }
};

// Stored rows, in units of the longest, are lifted onto the unit sphere by one more coordinate; queries lie
// on its equator. The chord between the two then falls as their inner product rises.
class Dot final : public DirectionMetric {
 public:
  Dot(const MetricOptions& options, DataShape shape) : DirectionMetric(options, shape, 1) {}

  double measure_longest(const Points& points) const override { return directions_.longest(points); }
  void set_longest(double length) override { longest_ = std::max(length, kLeastLongest); }

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    from_products(query, points, rows, out, [](RowBytes, const Products& sums) { return 0 - sums.cross; });
  }
  double length(RowBytes query, double distance) const override {
    return std::sqrt(directions_.squared_chord_of_dot(query, distance, longest_));
  }
  bool symmetric() const override { return false; }
  std::optional<double> zero_row_distance() const override { return 0; }

  void place(RowBytes row, Role role, double* coordinates) const override {
    double& height = coordinates[geometry().dimensions - 1];
    if (role == Role::kQuery) {
      DirectionMetric::place(row, role, coordinates);
      height = 0;
    } else {
      weights().place(row, 1 / longest_, coordinates);
      const double share = directions_.length(row) / longest_;
      height = std::sqrt(std::max(0.0, 1 - share * share));
    }
  }

 private:
  double longest_ = 1;
};

MetricPointer make_cosine(const MetricOptions& options, DataShape shape) {
  return std::make_unique<Cosine>(options, shape);
}

MetricPointer make_angle(const MetricOptions& options, DataShape shape) {
  return std::make_unique<Angle>(options, shape);
}

MetricPointer make_dot(const MetricOptions& options, DataShape shape) {
  return std::make_unique<Dot>(options, shape);
}

}  // namespace

MetricEntry cosine_metric() {
  return {.name = "cosine",
          .dense = make_cosine,
          .sparse = make_sparse_cosine,
          .weights = true,
          .traits = {.true_distance = false}};
}

MetricEntry angle_metric() {
  return {.name = "angle", .dense = make_angle, .sparse = make_sparse_angle, .weights = true};
}

MetricEntry dot_metric() {
  return {.name = "dot",
          .dense = make_dot,
          .sparse = make_sparse_dot,
          .weights = true,
          .traits = {.true_distance = false, .may_be_negative = true}};
}

}  // namespace rankcover
