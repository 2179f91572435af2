// Euclidean, Manhattan, Chebyshev and every other p-norm of the difference, with weights and periodic axes.
#include <algorithm>
#include <cmath>

#include "src/core/error.h"
#include "src/distance/kernels/reference_sums.h"
#include "src/distance/metrics/sparse.h"
#include "src/distance/metrics/weights.h"

namespace rankcover {
namespace {

constexpr double kLargestPower = 100;

Norm norm_of(double power) {
  if (power == 1) return Norm::kSum;
  if (power == 2) return Norm::kSquares;
  return power == kInfinity ? Norm::kMax : Norm::kPowers;
}

std::vector<double> periods_of(const MetricOptions& options, std::size_t columns) {
  if (std::ranges::all_of(options.box, [](double length) { return length == 0; })) return {};
  std::vector<double> periods = options.box;
  periods.resize(columns, periods.front());
  std::ranges::replace(periods, 0.0, kInfinity);
  return periods;
}

// As the power grows, a weight's root tends to 1 unless the weight is 0.
Weights weights_of(const MetricOptions& options, double power, Kind kind) {
  std::vector<double> weights = options.weights;
  if (power != kInfinity) return {weights, power, kind};
  for (double& weight : weights) weight = weight > 0 ? 1 : 0;
  return {weights, 1, kind};
}

double wrap(double value, double period) {
  if (period == kInfinity || (value >= 0 && value < period)) return value;
  const double remainder = std::fmod(value, period);
  const double wrapped = remainder < 0 ? remainder + period : remainder;
  return wrapped < period ? wrapped : 0;
}

// By squaring for whole powers, which is both quicker and the same in every maths library.
double raise(double base, double power) {
  if (power != std::floor(power)) return std::pow(base, power);
  double result = 1;
  for (auto bits = static_cast<unsigned>(power); bits != 0; bits >>= 1, base *= base) {
    if ((bits & 1) != 0) result *= base;
  }
  return result;
}

class Minkowski final : public VectorMetric {
 public:
  Minkowski(Geometry geometry, Weights weights, std::vector<double> periods)
      : VectorMetric(std::move(geometry)), weights_(std::move(weights)), periods_(std::move(periods)) {}

  static MetricPointer make(const MetricOptions& options, DataShape shape, double power) {
    std::vector<double> periods = periods_of(options, shape.columns);
    // Wrapped values need float64.
    Weights weights = weights_of(options, power, periods.empty() ? shape.kind : Kind::kDoubles);
    Geometry geometry{.dimensions = shape.columns,
                      .norm = norm_of(power),
                      .power = power == kInfinity ? 1 : power,
                      .periods = periods,
                      .literal = options.weights.empty()};
    for (std::size_t i = 0; i < periods.size(); ++i) {
      geometry.periods[i] = weights.root(i) == 0 ? kInfinity : periods[i] * weights.root(i);
    }
    return std::make_unique<Minkowski>(std::move(geometry), std::move(weights), std::move(periods));
  }

  void prepare(Points& points, std::span<const Id> ids) const override {
    if (!periods_.empty()) {
      points.widen(Kind::kDoubles, points.columns());
      const std::span<double> values = points.values<double>();
      for (std::size_t first = 0; first < values.size(); first += periods_.size()) {
        for (std::size_t i = 0; i < periods_.size(); ++i)
          values[first + i] = wrap(values[first + i], periods_[i]);
      }
    }
    weights_.prepare(points, ids);
  }

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    if (geometry().norm == Norm::kPowers) {
      visit_dense(points.kind(), [&]<class T>(T) {
        for (const Row row : rows) *out++ = power_distance(values_of<T>(query), points.row<T>(row));
      });
      return;
    }
    difference_sums(geometry().norm, {weights_.values(), periods_}, query, points, rows, out);
    if (geometry().norm != Norm::kSquares) return;
    for (std::size_t i = 0; i < rows.size(); ++i) out[i] = std::sqrt(out[i]);
  }

  void place(RowBytes row, Role /*role*/, double* coordinates) const override {
    weights_.place(row, 1, coordinates);
  }

 private:
  template <class T>
  [[nodiscard]] double power_distance(std::span<const T> a, std::span<const T> b) const {
    const double power = geometry().power;
    const auto gap = [&](std::size_t i) {
      const double direct = std::abs(static_cast<double>(a[i]) - static_cast<double>(b[i]));
      return periods_.empty() ? direct : std::min(direct, periods_[i] - direct);
    };
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      sum += raise(gap(i), power) * (weights_.values().empty() ? 1 : weights_.values()[i]);
    }
    if (sum > 1e-250 && sum < kInfinity) return std::pow(sum, 1 / power);
    // The powers left float64's range, so they are taken relative to the largest gap.
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, gap(i) * weights_.root(i));
    if (largest == 0) return 0;
    sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += raise(gap(i) * weights_.root(i) / largest, power);
    return largest * std::pow(sum, 1 / power);
  }

  Weights weights_;
  std::vector<double> periods_;
};

MetricPointer make_euclidean(const MetricOptions& options, DataShape shape) {
  return Minkowski::make(options, shape, 2);
}

MetricPointer make_manhattan(const MetricOptions& options, DataShape shape) {
  return Minkowski::make(options, shape, 1);
}

MetricPointer make_chebyshev(const MetricOptions& options, DataShape shape) {
  return Minkowski::make(options, shape, kInfinity);
}

MetricPointer make_minkowski(const MetricOptions& options, DataShape shape) {
  const double power = options.spec.number("p").value_or(0);
  if (!(power >= 1 && power <= kLargestPower) && power != kInfinity) {
    throw InputError("--metric minkowski needs p from 1 to {} or inf, as in minkowski:p=3", kLargestPower);
  }
  return Minkowski::make(options, shape, power);
}

}  // namespace

MetricEntry euclidean_metric() {
  return {.name = "euclidean",
          .dense = make_euclidean,
          .sparse = make_sparse_euclidean,
          .weights = true,
          .box = true};
}

MetricEntry manhattan_metric() {
  return {.name = "manhattan", .dense = make_manhattan, .weights = true, .box = true};
}

MetricEntry chebyshev_metric() {
  return {.name = "chebyshev", .dense = make_chebyshev, .weights = true, .box = true};
}

MetricEntry minkowski_metric() {
  return {.name = "minkowski", .dense = make_minkowski, .parameters = "p", .weights = true, .box = true};
}

}  // namespace rankcover
