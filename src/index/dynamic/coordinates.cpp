#include "src/index/dynamic/coordinates.h"

#include "src/core/parallel.h"

namespace rankcover {

Coordinates::Coordinates(const Space& space)
    : axes_(space.chart()->axes().count), values_(space.points().size() * axes_) {
  const Buffer<Row> rows = all_rows(space.points().size());
  parallel_ranges(rows.size(), 64 * kLanes, [&](std::size_t begin, std::size_t end) {
    std::array<float, Chart::kMostAxes * kLanes> lead;
    for (std::size_t first = begin; first < end; first += kLanes) {
      const std::size_t count = std::min(kLanes, end - first);
      space.locate({&rows[first], count}, lead.data(), kLanes, nullptr);
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t axis = 0; axis < axes_; ++axis)
          values_[(first + i) * axes_ + axis] = lead[axis * kLanes + i];
      }
    }
  });
  rescale();
  lay_grid();
}

void Coordinates::rescale() {
  const Buffer<Row> sample = sample_rows(values_.size() / axes_, 1024);
  std::array<double, Chart::kMostAxes> medians{};
  std::vector<double> column(sample.size());
  double spread = 0;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    std::ranges::transform(sample, column.begin(), [&](Row row) { return (*this)[row][axis]; });
    std::sort(column.begin(), column.end());
    medians[axis] = column[column.size() / 2];
    const std::size_t tail = column.size() / 100;
    spread = std::max(spread, column[column.size() - 1 - tail] - column[tail]);
  }
  // Sides lie between 2^-range and 2^range, and those of the bulk of the rows somewhat below the top.
  const int range = std::min(40, 112 / static_cast<int>(axes_));
  const int headroom = std::min(8, range - 3);
  const double scale = std::ldexp(1.0, range - headroom - 2 - (spread > 0 ? std::ilogb(spread) : 0));
  const double reach = std::ldexp(1.0, range - 1);
  thickness_ = std::ldexp(1.0F, -range);
  for (std::size_t first = 0; first < values_.size(); first += axes_) {
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      float& value = values_[first + axis];
      value = static_cast<float>(std::clamp((value - medians[axis]) * scale, -reach, reach));
    }
  }
}

// The medians are at zero, so a box that starts from there is no larger.
void Coordinates::lay_grid() {
  std::array<float, Chart::kMostAxes> lows{};
  std::array<float, Chart::kMostAxes> highs{};
  for (std::size_t first = 0; first < values_.size(); first += axes_) {
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      lows[axis] = std::min(lows[axis], values_[first + axis]);
      highs[axis] = std::max(highs[axis], values_[first + axis]);
    }
  }
  double side = thickness_;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    corner_[axis] = lows[axis];
    side = std::max(side, highs[axis] - corner_[axis]);
  }
  steps_per_unit_ = (0x1p32 - 1) / side;
}

}  // namespace rankcover
