// The metrics of sparse rows. Every sum runs by ascending column.
#include "src/distance/metrics/directions.h"
#include "src/distance/metrics/jaccard.h"
#include "src/distance/metrics/makers.h"
#include "src/distance/metrics/sparse_metric.h"

namespace rankcover {
namespace {

SparseRow entries(RowBytes row) { return values_of<SparseEntry>(row); }

double squares(RowBytes row, double scale = 1) {
  double sum = 0;
  for (const SparseEntry& entry : entries(row)) sum += (entry.value * scale) * (entry.value * scale);
  return sum;
}

// Calls `visit(a, b)` with the values of each column that either row holds, and 0 for the row that does not.
template <class Visit>
void for_each_column(SparseRow first, SparseRow second, const Visit& visit) {
  for (std::size_t i = 0, j = 0; i < first.size() || j < second.size();) {
    const bool in_first = j == second.size() || (i < first.size() && first[i].column <= second[j].column);
    const bool in_second = i == first.size() || (j < second.size() && second[j].column <= first[i].column);
    visit(in_first ? first[i++].value : 0, in_second ? second[j++].value : 0);
  }
}

struct SparseSums {
  static Products products(RowBytes first, RowBytes second, double first_scale, double second_scale) {
    const double first_squared = squares(first, first_scale);
    if (first.data() == second.data() && first.size() == second.size())
      return {first_squared, first_squared, first_squared};
    double cross = 0;
    for_each_shared(entries(first), entries(second),
                    [&](double a, double b) { cross += (a * first_scale) * (b * second_scale); });
    return {first_squared, squares(second, second_scale), cross};
  }

  static Products diagonals(RowBytes first, RowBytes second, double first_scale, double second_scale) {
    Products sums{};
    for_each_column(entries(first), entries(second), [&](double a, double b) {
      const double difference = a * first_scale - b * second_scale;
      const double sum = a * first_scale + b * second_scale;
      sums.first_squared += difference * difference;
      sums.second_squared += sum * sum;
    });
    return sums;
  }

  static double largest(RowBytes row) {
    double most = 0;
    for (const SparseEntry& entry : entries(row)) most = std::max(most, std::abs(entry.value));
    return most;
  }
};

class SparseEuclidean final : public SparseMetric {
 public:
  SparseEuclidean() : SparseMetric(SparseForm::kDifference) {}

  // Each row's own columns are summed apart, so that rows with none in common are ordered by bulk() alone.
  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) {
      double first_only = 0;
      double second_only = 0;
      double shared = 0;
      for_each_column(entries(query), entries(row), [&](double a, double b) {
        const double square = (a - b) * (a - b);
        first_only += b == 0 ? square : 0;
        second_only += a == 0 ? square : 0;
        shared += a != 0 && b != 0 ? square : 0;
      });
      return std::sqrt(first_only + second_only + shared);
    });
  }
  // Squares below float64's range are lost.
  double noise() const override { return 1e-155; }
  Weighing weigh(RowBytes row, Role /*role*/) const override { return {1, squares(row)}; }
  double bulk(RowBytes row) const override { return squares(row); }
};

class SparseJaccard final : public SparseMetric {
 public:
  SparseJaccard() : SparseMetric(SparseForm::kOverlap) {}

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) {
      const std::size_t shared = count_shared(entries(query), entries(row));
      const std::size_t in_either = entries(query).size() + entries(row).size() - shared;
      return jaccard_distance(in_either - shared, in_either);
    });
  }
  Weighing weigh(RowBytes row, Role /*role*/) const override {
    return {1, static_cast<double>(entries(row).size())};
  }
  double bulk(RowBytes row) const override { return row.empty() ? 0 : 1; }
};

class SparseDirection : public SparseMetric {
 public:
  explicit SparseDirection(SparseForm form = SparseForm::kChord) : SparseMetric(form) {}

  // The inverse of a subnormal length overflows. A power of two changes no direction.
  void prepare(Points& points, std::span<const Id> /*ids*/) const override {
    if (form() != SparseForm::kChord) return;
    change_sparse_rows(points, [](std::size_t /*row*/, std::span<SparseEntry> row) {
      if (std::ranges::any_of(row,
                              [](const SparseEntry& entry) { return std::abs(entry.value) > 0x1p-1000; }))
        return;
      for (SparseEntry& entry : row) entry.value *= 0x1p100;
    });
  }
  // The rounding in a sum of 2^28 products, which for a chord lies under a square root.
  double noise() const override { return form() == SparseForm::kChord ? 0x1p-12 : 0x1p-24; }
  bool is_zero_row(RowBytes row) const override { return row.empty(); }
  Weighing weigh(RowBytes row, Role /*role*/) const override { return {directions_.unit_scale(row), 1}; }

 protected:
  Directions<SparseSums> directions_;
};

class SparseCosine final : public SparseDirection {
 public:
  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) { return directions_.cosine(query, row); });
  }
  double length(RowBytes /*query*/, double distance) const override { return chord_of_cosine(distance); }
  std::optional<double> zero_row_distance() const override { return 1; }
};

class SparseAngle final : public SparseDirection {
 public:
  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) { return directions_.angle(query, row); });
  }
  double length(RowBytes /*query*/, double distance) const override { return chord_of_angle(distance); }
  std::optional<double> zero_row_distance() const override { return kRightAngle; }
};

// Lengths are squared chords. Taking their roots would allow trees, but blur the small products of short
// rows.
class SparseDot final : public SparseDirection {
 public:
  SparseDot() : SparseDirection(SparseForm::kProduct) {}

  double measure_longest(const Points& points) const override { return directions_.longest(points); }
  void set_longest(double length) override { longest_ = std::max(length, kLeastLongest); }

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) { return directions_.dot(query, row); });
  }
  double length(RowBytes query, double distance) const override {
    return directions_.squared_chord_of_dot(query, distance, longest_);
  }
  bool has_triangle_inequality() const override { return false; }
  bool symmetric() const override { return false; }
  std::optional<double> zero_row_distance() const override { return 0; }

  Weighing weigh(RowBytes row, Role role) const override {
    if (role == Role::kStored) return {1 / longest_, 1};
    const double scale = directions_.unit_scale(row);
    // Each product that underflows loses far less than this.
    constexpr double kLost = 1e-300;
    return {scale, 1, kLost * scale / longest_};
  }

 private:
  double longest_ = 1;
};

}  // namespace

MetricPointer make_sparse_euclidean(const MetricOptions& /*options*/, DataShape /*shape*/) {
  return std::make_unique<SparseEuclidean>();
}

MetricPointer make_sparse_jaccard(const MetricOptions& /*options*/, DataShape /*shape*/) {
  return std::make_unique<SparseJaccard>();
}

MetricPointer make_sparse_cosine(const MetricOptions& /*options*/, DataShape /*shape*/) {
  return std::make_unique<SparseCosine>();
}

MetricPointer make_sparse_angle(const MetricOptions& /*options*/, DataShape /*shape*/) {
  return std::make_unique<SparseAngle>();
}

MetricPointer make_sparse_dot(const MetricOptions& /*options*/, DataShape /*shape*/) {
  return std::make_unique<SparseDot>();
}

}  // namespace rankcover
