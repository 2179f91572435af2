#include "src/distance/spaces/float_store.h"

#include <numeric>

#include "src/core/parallel.h"

namespace rankcover {

struct FloatStore::Scratch {
  Buffer<float> rows;
  Buffer<std::uint32_t> differences;  // For each column, the bits in which some row differs from the first.
  std::vector<std::uint32_t> axes;
};

FloatStore::FloatStore(const Points& points, const Frame& frame, const TileLayout& layout, std::size_t lead)
    : layout_(layout),
      lead_(lead),
      shared_size_(round_up(frame.dimensions() - lead, kVector)),
      all_axes_(frame.dimensions()),
      places_(layout.size()),
      values_(layout.slots() * frame.dimensions()) {
  std::iota(all_axes_.begin(), all_axes_.end(), 0);
  const bool narrow = frame.dimensions() <= kVector;
  if (!narrow) axes_.resize(layout.size() * frame.dimensions());
  std::vector<Scratch> scratch(thread_count());
  parallel_ranges(layout.size(), 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t tile = begin; tile < end; ++tile) {
      const std::span<const Row> upcoming = layout[std::min(tile + 1, end - 1)];
      narrow ? fill_narrow(points, frame, tile, upcoming)
             : fill_wide(points, frame, tile, upcoming, scratch[thread_number()]);
    }
  });
}

float* FloatStore::make_place(std::size_t tile, std::span<const std::uint32_t> axes) {
  Place& place = places_[tile] = {values_used_.fetch_add(size_of(tile, axes.size())), 0, axes.size()};
  if (axes.size() != all_axes_.size()) {
    place.first_axis = axes_used_.fetch_add(axes.size());
    std::ranges::copy(axes, &axes_[place.first_axis]);
  }
  return &values_[place.start];
}

void FloatStore::fill_narrow(const Points& points, const Frame& frame, std::size_t tile,
                             std::span<const Row> upcoming) {
  const std::span<const std::uint32_t> order = frame.order();
  const std::span<const Row> padded = layout_.padded(tile);
  places_[tile] = {layout_.first_slot(tile) * order.size(), 0, order.size()};
  float* values = &values_[places_[tile].start];
  for (std::size_t place = 0; place < padded.size(); ++place) {
    if (place < upcoming.size()) points.prefetch(upcoming[place]);
    const float* row = frame.encode(points[padded[place]], Role::kStored).values.data();
    for (std::size_t axis = 0; axis < order.size(); ++axis)
      values[axis * padded.size() + place] = row[order[axis]];
  }
}

// The rows are gathered first, so that the tile is written a whole cache line at a time.
void FloatStore::fill_wide(const Points& points, const Frame& frame, std::size_t tile,
                           std::span<const Row> upcoming, Scratch& scratch) {
  const std::span<const std::uint32_t> order = frame.order();
  const std::span<const Row> rows = layout_[tile];
  // An odd number of cache lines, so that a column's values do not share cache sets.
  const std::size_t stride = round_up(order.size(), kVector) | kVector;
  scratch.rows.resize(rows.size() * stride);
  scratch.differences.assign(order.size(), 0);
  float* gathered = scratch.rows.data();
  std::uint32_t* differences = scratch.differences.data();
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (place < upcoming.size()) points.prefetch(upcoming[place]);
    const float* row = frame.encode(points[rows[place]], Role::kStored).values.data();
    std::copy_n(row, order.size(), gathered + place * stride);
    for (std::size_t column = 0; column < order.size(); ++column)
      differences[column] |=
          std::bit_cast<std::uint32_t>(row[column]) ^ std::bit_cast<std::uint32_t>(gathered[column]);
  }

  scratch.axes.resize(order.size());
  std::size_t varied = lead_;
  std::iota(scratch.axes.begin(), scratch.axes.end(), 0);
  for (std::size_t axis = lead_; axis < order.size(); ++axis) {
    scratch.axes[varied] = static_cast<std::uint32_t>(axis);
    varied += differences[order[axis]] != 0 ? 1 : 0;
  }
  const Axes& all = frame.all_axes();
  const bool sharing =
      all.periods.empty() && all.norm != Norm::kPowers && order.size() - varied > shared_size_ / 4;
  const std::span<const std::uint32_t> axes = sharing ? std::span(scratch.axes).first(varied) : all_axes_;
  float* values = make_place(tile, axes);
  if (sharing) {
    std::fill_n(values, shared_size_, std::numeric_limits<float>::quiet_NaN());
    for (std::size_t axis = lead_; axis < order.size(); ++axis) {
      if (differences[order[axis]] == 0) values[axis - lead_] = gathered[order[axis]];
    }
    values += shared_size_;
  }
  const std::size_t padded = round_up(rows.size(), kVector);
  for (const std::uint32_t axis : axes) {
    const float* column = gathered + order[axis];
    for (std::size_t place = 0; place < rows.size(); ++place) values[place] = column[place * stride];
    std::fill(values + rows.size(), values + padded, values[rows.size() - 1]);
    values += padded;
  }
}

}  // namespace rankcover
