// True distances, which the estimates of dimension need: those on squares come out halved.
#pragma once

#include "src/distance/metric.h"

namespace rankcover {

// How many times dearer a pair of these rows is to compare than two of 1,024 dense columns, and at least 1.
[[nodiscard]] inline double pair_dearness(const Points& points) {
  const double bytes = static_cast<double>(points.bytes().size()) / static_cast<double>(points.size());
  double columns = points.kind() == Kind::kBits ? bytes / 8 : static_cast<double>(points.columns());
  if (points.kind() == Kind::kSparse) columns = 64 * bytes / sizeof(SparseEntry);
  if (points.kind() == Kind::kText) columns = 2 * bytes + bytes * bytes / 64;
  return std::max(1.0, columns / 1024);
}

// Cosine and the inner product are no metrics, and are measured by the chords that searches prune with.
class Ruler {
 public:
  // The metric outlives it.
  Ruler(const Metric& metric, bool by_chords) : metric_(metric), by_chords_(by_chords) {}

  [[nodiscard]] bool by_chords() const { return by_chords_; }
  [[nodiscard]] double radius(RowBytes centre, double distance) const {
    return by_chords_ ? metric_.length(centre, distance) : distance;
  }
  void measure(RowBytes centre, const Points& points, std::span<const Row> rows,
               std::vector<double>& radii) const {
    radii.resize(rows.size());
    metric_.distances(centre, points, rows, radii.data());
    if (!by_chords_) return;
    for (double& distance : radii) distance = radius(centre, distance);
  }

 private:
  const Metric& metric_;
  bool by_chords_;
};

}  // namespace rankcover
