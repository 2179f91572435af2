// Rows' float32 coordinates, transposed into tiles.
#pragma once

#include <atomic>
#include <vector>

#include "src/distance/frame.h"
#include "src/distance/kernels/float_tiles.h"
#include "src/distance/space.h"

namespace rankcover {

// Near rows tend to agree in flags and categories. After the `lead` axes, a tile keeps such a column as one
// value.
class FloatStore {
 public:
  // The layout outlives the store.
  FloatStore(const Points& points, const Frame& frame, const TileLayout& layout, std::size_t lead);

  [[nodiscard]] FloatTile operator[](std::size_t tile) const {
    const std::span<const Row> rows = layout_[tile];
    const Place& place = places_[tile];
    const float* start = values_.data() + place.start;
    if (place.axes == all_axes_.size()) return {start, rows.data(), rows.size(), all_axes_, nullptr};
    return {start + shared_size_, rows.data(), rows.size(), {&axes_[place.first_axis], place.axes}, start};
  }

  void prefetch(std::size_t tile) const {
    const Place& place = places_[tile];
    fetch_early(values_.data() + place.start, size_of(tile, place.axes) * sizeof(float));
    fetch_early(axes_.data() + place.first_axis);
  }

 private:
  struct Place {
    std::size_t start;
    std::size_t first_axis;
    std::size_t axes;
  };
  struct Scratch;

  [[nodiscard]] std::size_t size_of(std::size_t tile, std::size_t axes) const {
    return layout_.padded(tile).size() * axes + (axes == all_axes_.size() ? 0 : shared_size_);
  }
  float* make_place(std::size_t tile, std::span<const std::uint32_t> axes);
  void fill_narrow(const Points& points, const Frame& frame, std::size_t tile, std::span<const Row> upcoming);
  void fill_wide(const Points& points, const Frame& frame, std::size_t tile, std::span<const Row> upcoming,
                 Scratch& scratch);

  const TileLayout& layout_;
  std::size_t lead_;
  std::size_t shared_size_;
  std::vector<std::uint32_t> all_axes_;
  Buffer<Place> places_;
  // Both have room for the worst case. What is never touched takes no memory.
  Buffer<float> values_;
  Buffer<std::uint32_t> axes_;
  std::atomic<std::size_t> values_used_ = 0;
  std::atomic<std::size_t> axes_used_ = 0;
};

}  // namespace rankcover
