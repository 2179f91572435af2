// Identical rows, indexed and searched for once. Without this, g copies of a row cost g^2 comparisons.
#pragma once

#include <span>
#include <vector>

#include "src/core/points.h"

namespace rankcover {

class Twins {
 public:
  // If a sample shows that it pays, leaves only the first of each set of identical rows in `points`.
  explicit Twins(Points& points);

  [[nodiscard]] bool collapsed() const { return !point_of_row_.empty(); }
  // The remaining point that stands for one of the original rows.
  [[nodiscard]] Row point_of(Row row) const { return collapsed() ? point_of_row_[row] : row; }
  [[nodiscard]] Row first_row(Row point) const { return collapsed() ? rows_[starts_[point]] : point; }

  // From the nearest points to the `count` nearest original rows. Needs collapsed().
  void expand(std::span<const Neighbor> points, std::size_t count, std::vector<Neighbor>& rows) const;

 private:
  Buffer<Row> point_of_row_;
  Buffer<Row> starts_;  // Of each point's rows, which ascend.
  Buffer<Row> rows_;
};

}  // namespace rankcover
