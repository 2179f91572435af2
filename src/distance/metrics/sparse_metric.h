// What the metrics of sparse rows have in common: a key follows from one sum over the columns that two rows
// share.
#pragma once

#include <algorithm>

#include "src/distance/metric.h"

namespace rankcover {

using SparseRow = std::span<const SparseEntry>;

[[nodiscard]] inline SparseRow entries_of(RowBytes row) { return values_of<SparseEntry>(row); }

// Each value of a row has a weight, and each row a term. With `terms` the sum of two rows' terms, and `sum`
// that of their weights' products, the gap between the rows is terms - 2 sum.
enum class SparseForm : std::uint8_t {
  kDifference,  // The gap is the squared length, and a term is the sum of the squared weights.
  kChord,       // The gap is the squared length, and the weights lie on the unit sphere.
  kProduct,     // The gap is the length, and the weights lie within the unit sphere.
  kOverlap,     // Weights are 1, a term is their number, and the length is the gap over terms - sum.
};

[[nodiscard]] inline std::size_t count_shared(SparseRow first, SparseRow second) {
  std::size_t count = 0;
  for (std::size_t i = 0, j = 0; i < first.size() && j < second.size();) {
    const std::uint64_t a = first[i].column;
    const std::uint64_t b = second[j].column;
    count += static_cast<std::size_t>(a == b);
    i += static_cast<std::size_t>(a <= b);
    j += static_cast<std::size_t>(b <= a);
  }
  return count;
}

// Calls `change(row, its entries)` for each row.
template <class Change>
void change_sparse_rows(Points& sparse, const Change& change) {
  std::span<SparseEntry> rest = sparse.values<SparseEntry>();
  for (std::size_t row = 0; row < sparse.size(); ++row) {
    const std::size_t count = sparse.row<SparseEntry>(row).size();
    change(row, rest.first(count));
    rest = rest.subspan(count);
  }
}

class SparseMetric : public Metric {
 public:
  struct Weighing {
    double scale;  // A value times this is its weight, except under kOverlap.
    double term;
    double noise = 0;  // What underflow in the reference function may add to this query's lengths.
  };

  [[nodiscard]] SparseForm form() const { return form_; }
  [[nodiscard]] virtual Weighing weigh(RowBytes row, Role role) const = 0;
  // Among rows that share no column with a query, the distance depends only on this, and never falls as it
  // rises.
  [[nodiscard]] virtual double bulk(RowBytes /*row*/) const { return 0; }

  [[nodiscard]] std::unique_ptr<Space> make_space(const Points& points) const final;

 protected:
  explicit SparseMetric(SparseForm form) : form_(form) {}

 private:
  SparseForm form_;
};

}  // namespace rankcover
