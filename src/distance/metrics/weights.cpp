#include "src/distance/metrics/weights.h"

#include <algorithm>
#include <cmath>

#include "src/core/error.h"

namespace rankcover {

Weights::Weights(std::vector<double> weights, double power, Kind kind)
    : values_(std::move(weights)), kind_(kind) {
  for (const double weight : values_) roots_.push_back(std::pow(weight, 1 / power));
}

void Weights::place(RowBytes row, double scale, double* coordinates) const {
  visit_dense(kind_, [&]<class T>(T) {
    const std::span<const T> values = values_of<T>(row);
    for (std::size_t i = 0; i < values.size(); ++i) coordinates[i] = static_cast<double>(values[i]) * scale;
  });
  for (std::size_t i = 0; i < roots_.size(); ++i) coordinates[i] *= roots_[i];
}

void Weights::prepare(Points& points, std::span<const Id> ids, double least) const {
  if (roots_.empty() && (least == 0 || points.kind() != Kind::kDoubles)) return;
  visit_dense(points.kind(), [&]<class T>(T) {
    for (std::size_t row = 0; row < points.size(); ++row) {
      for (std::size_t column = 0; column < roots_.size(); ++column) {
        if (roots_[column] == 0) points.values<T>()[row * points.columns() + column] = 0;
      }
      const std::span<const T> values = points.row<T>(row);
      double largest = 0;
      bool zero = true;
      for (std::size_t column = 0; column < values.size(); ++column) {
        zero = zero && values[column] == 0;
        largest = std::max(largest, std::abs(static_cast<double>(values[column])) * root(column));
      }
      if (largest > kLargestValue)
        throw InputError("row {}: a weighted value is above the limit of {}", ids[row] + 1, kLargestValue);
      if (!zero && largest < least) {
        throw InputError(
            "row {}: all its values are below this metric's limit of {}; scale them up or make them 0",
            ids[row] + 1, least);
      }
    }
  });
}

}  // namespace rankcover
