// Column weights as a change of coordinates.
#pragma once

#include <span>
#include <vector>

#include "src/core/points.h"

namespace rankcover {

class Weights {
 public:
  // A weighted sum of powers is the plain sum after scaling each column by the weight's root.
  Weights(std::vector<double> weights, double power, Kind kind);

  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] double root(std::size_t column) const { return roots_.empty() ? 1 : roots_[column]; }
  // Writes the row's values, each times `scale` and then times its weight's root.
  void place(RowBytes row, double scale, double* coordinates) const;
  // Clears the columns of weight 0, so that rows which differ only there are twins. Refuses values that the
  // weights would carry past what float64 can square and sum, and rows that are not zero but nowhere reach
  // `least`.
  void prepare(Points& points, std::span<const Id> ids, double least = 0) const;

 private:
  std::vector<double> values_;
  std::vector<double> roots_;
  Kind kind_;
};

}  // namespace rankcover
