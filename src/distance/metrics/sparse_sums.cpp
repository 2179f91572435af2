#include "src/distance/metrics/sparse_sums.h"

#include <cmath>

namespace rankcover {
namespace {

// Calls `visit(a, b)` with the values of each column that either row holds, and 0 for the row that does not.
template <class Visit>
void for_each_column(SparseRow first, SparseRow second, const Visit& visit) {
  for (std::size_t i = 0, j = 0; i < first.size() || j < second.size();) {
    const bool in_first = j == second.size() || (i < first.size() && first[i].column <= second[j].column);
    const bool in_second = i == first.size() || (j < second.size() && second[j].column <= first[i].column);
    visit(in_first ? first[i++].value : 0, in_second ? second[j++].value : 0);
  }
}

double square(double value) { return value * value; }

}  // namespace

double squared_difference(RowBytes first, RowBytes second) {
  double first_only = 0;
  double second_only = 0;
  double shared = 0;
  for_each_column(entries_of(first), entries_of(second), [&](double a, double b) {
    first_only += b == 0 ? square(a) : 0;
    second_only += a == 0 ? square(b) : 0;
    shared += a != 0 && b != 0 ? square(a - b) : 0;
  });
  return first_only + second_only + shared;
}

double SparseSums::squares(RowBytes row, double scale) {
  double sum = 0;
  for (const SparseEntry& entry : entries_of(row)) sum += square(entry.value * scale);
  return sum;
}

double SparseSums::largest(RowBytes row) {
  double most = 0;
  for (const SparseEntry& entry : entries_of(row)) most = std::max(most, std::abs(entry.value));
  return most;
}

SparseQuerySums::SparseQuerySums(RowBytes query)
    : columns_(4 * entries_of(query).size()),
      values_(entries_of(query).size() + 1),
      squares_(squares(query)) {
  for (const SparseEntry& entry : entries_of(query)) values_[columns_.add(entry.column)] = entry.value;
}

Products SparseQuerySums::products(RowBytes query, RowBytes row, double query_scale, double row_scale) const {
  double row_squares = 0;
  double cross = 0;
  for (const SparseEntry& entry : entries_of(row)) {
    const double value = entry.value * row_scale;
    row_squares += square(value);
    cross += values_[columns_[entry.column]] * query_scale * value;
  }
  return {query_scale == 1 ? squares_ : squares(query, query_scale), row_squares, cross};
}

Products SparseQuerySums::diagonals(RowBytes query, RowBytes row, double query_scale, double row_scale) {
  Products sums{};
  for_each_column(entries_of(query), entries_of(row), [&](double a, double b) {
    sums.first_squared += square(a * query_scale - b * row_scale);
    sums.second_squared += square(a * query_scale + b * row_scale);
  });
  return sums;
}

}  // namespace rankcover
