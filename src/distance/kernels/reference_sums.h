// The float64 sums behind the dense metrics' reference functions.
//
// Column c of each whole group of eight goes to partial sum c mod 8. The partial sums are added in order, and
// then the remaining columns in order. Every instruction set keeps to that, so all give the same bits.
#pragma once

#include <span>

#include "src/core/points.h"
#include "src/distance/norm.h"

namespace rankcover {

// Either may be empty. A period is infinite on an open axis.
struct ColumnRules {
  std::span<const double> weights;
  std::span<const double> periods;
};

// For each row, the sum of its squared or absolute differences from the query, or the largest of them.
void difference_sums(Norm norm, const ColumnRules& rules, RowBytes query, const Points& points,
                     std::span<const Row> rows, double* sums);

struct Products {
  double first_squared;
  double second_squared;
  double cross;
};

// Sums over the values times `first_scale` and `second_scale`.
[[nodiscard]] Products product_sums(Kind kind, std::span<const double> weights, RowBytes first,
                                    RowBytes second, double first_scale = 1, double second_scale = 1);
// The same, unscaled, for the query and each row.
void row_product_sums(std::span<const double> weights, RowBytes query, const Points& points,
                      std::span<const Row> rows, Products* out);
// As product_sums(), but of the difference and the sum of the scaled rows.
[[nodiscard]] Products diagonal_sums(Kind kind, std::span<const double> weights, RowBytes first,
                                     RowBytes second, double first_scale, double second_scale);

}  // namespace rankcover
