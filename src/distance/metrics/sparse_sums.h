// The float64 sums behind the sparse metrics' reference functions. Each runs by ascending column.
#pragma once

#include <vector>

#include "src/distance/kernels/reference_sums.h"
#include "src/distance/metrics/sparse_metric.h"
#include "src/distance/numbering.h"

namespace rankcover {

// Each row's own columns are summed apart, so that for rows with none in common this is the sum of their
// squares().
[[nodiscard]] double squared_difference(RowBytes first, RowBytes second);

// What Directions needs to measure single rows.
struct SparseSums {
  [[nodiscard]] static double squares(RowBytes row, double scale = 1);
  [[nodiscard]] static double largest(RowBytes row);
};

// What Directions needs to compare one query, always the first row, with others.
class SparseQuerySums : public SparseSums {
 public:
  explicit SparseQuerySums(RowBytes query);

  [[nodiscard]] Products products(RowBytes query, RowBytes row, double query_scale, double row_scale) const;
  [[nodiscard]] static Products diagonals(RowBytes query, RowBytes row, double query_scale, double row_scale);

 private:
  // Looking a row's columns up is several times quicker than merging them with the query's.
  Numbering columns_;
  std::vector<double> values_;  // By number.
  double squares_;
};

}  // namespace rankcover
