#include "src/distance/metrics/weights.h"

#include <cmath>

#include "src/core/error.h"

namespace rankcover {

Weights::Weights(std::vector<double> weights, double power, Kind kind) : values_(std::move(weights)), kind_(kind) {
  for (const double weight : values_) roots_.push_back(std::pow(weight, 1 / power));
}

void Weights::place(RowBytes row, double scale, double* coordinates) const {
  visit_dense(kind_, [&]<class T>(T) {
    const std::span<const T> values = values_of<T>(row);
    for (std::size_t i = 0; i < values.size(); ++i) coordinates[i] = static_cast<double>(values[i]) * scale;
  });
  for (std::size_t i = 0; i < roots_.size(); ++i) coordinates[i] *= roots_[i];
}

void Weights::check_range(const Points& points, std::span<const Id> ids) const {
  if (roots_.empty() || points.kind() != Kind::kDoubles) return;
  for (std::size_t row = 0; row < points.size(); ++row) {
    for (std::size_t column = 0; column < roots_.size(); ++column) {
      if (std::abs(points.row<double>(row)[column]) * roots_[column] > kLargestValue) {
        throw InputError("row {}, column {}: the weighted value is above the limit of {}", ids[row] + 1, column + 1,
                         kLargestValue);
      }
    }
  }
}

}  // namespace rankcover
