// The metrics of sparse rows.
#include "src/distance/metrics/sparse.h"

#include "src/distance/metrics/directions.h"
#include "src/distance/metrics/jaccard.h"
#include "src/distance/metrics/sparse_sums.h"

namespace rankcover {
namespace {

class SparseEuclidean final : public SparseMetric {
 public:
  SparseEuclidean() : SparseMetric(SparseForm::kDifference) {}

  HashFamily hash_family() const override { return HashFamily::kGaussian; }

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) { return std::sqrt(squared_difference(query, row)); });
  }
  // Squares below float64's range are lost.
  double noise() const override { return 1e-155; }
  Weighing weigh(RowBytes row, Role /*role*/) const override { return {1, SparseSums::squares(row)}; }
  double bulk(RowBytes row) const override { return SparseSums::squares(row); }
};

class SparseJaccard final : public SparseMetric {
 public:
  SparseJaccard() : SparseMetric(SparseForm::kOverlap) {}

  HashFamily hash_family() const override { return HashFamily::kMinHash; }

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for_each_row(points, rows, out, [&](RowBytes row) {
      const std::size_t shared = count_shared(entries_of(query), entries_of(row));
      const std::size_t in_either = entries_of(query).size() + entries_of(row).size() - shared;
      return jaccard_distance(in_either - shared, in_either);
    });
  }
  Weighing weigh(RowBytes row, Role /*role*/) const override {
    return {1, static_cast<double>(entries_of(row).size())};
  }
  double bulk(RowBytes row) const override { return row.empty() ? 0 : 1; }
};

class SparseDirection : public SparseMetric {
 public:
  explicit SparseDirection(SparseForm form = SparseForm::kChord) : SparseMetric(form) {}

  HashFamily hash_family() const override {
    return symmetric() ? HashFamily::kHyperplanes : HashFamily::kNone;
  }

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
    const Directions from_query(SparseQuerySums{query});
    for_each_row(points, rows, out, [&](RowBytes row) { return from_query.cosine(query, row); });
  }
  double length(RowBytes /*query*/, double distance) const override { return chord_of_cosine(distance); }
  double distance_at(double length) const override { return cosine_of_chord(length); }
  std::optional<double> zero_row_distance() const override { return 1; }
};

class SparseAngle final : public SparseDirection {
 public:
  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    const Directions from_query(SparseQuerySums{query});
    for_each_row(points, rows, out, [&](RowBytes row) { return from_query.angle(query, row); });
  }
  double length(RowBytes /*query*/, double distance) const override { return chord_of_angle(distance); }
  double distance_at(double length) const override { return angle_of_chord(length); }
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
    const Directions from_query(SparseQuerySums{query});
    for_each_row(points, rows, out, [&](RowBytes row) { return from_query.dot(query, row); });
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
