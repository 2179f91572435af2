#include "shard/locations.h"

#include <numeric>

#include "src/core/parallel.h"

namespace rankcover {

Locations::Locations(const Chart& chart, const Points& points, Role role)
    : axes_(chart.axes().count), lead_(round_up(points.size(), kLanes) * axes_, 0), errors_(points.size()) {
  parallel_ranges(points.size(), kLanes, [&](std::size_t begin, std::size_t end) {
    PerLane<Row> rows;
    std::iota(rows.begin(), rows.end(), static_cast<Row>(begin));
    chart.locate(points, {rows.data(), end - begin}, role, lead_.data() + begin * axes_, kLanes,
                 &errors_[begin]);
  });
}

std::vector<float> Locations::box() const {
  std::vector<float> box;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    float low = at(0, axis);
    float high = low;
    for (std::size_t row = 1; row < errors_.size(); ++row) {
      low = std::min(low, at(row, axis));
      high = std::max(high, at(row, axis));
    }
    box.insert(box.end(), {low, high});
  }
  return box;
}

double Locations::gap(std::size_t row, std::span<const float> box) const {
  double squares = 0;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    const double value = at(row, axis);
    const double outside = std::max({0.0, box[2 * axis] - value, value - box[2 * axis + 1]});
    squares += outside * outside;
  }
  return squares;
}

}  // namespace rankcover
