// What a node of a dynamic tree holds: rows or children, each with a region of a few floats.
#pragma once

#include <numeric>
#include <vector>

#include "src/distance/chart.h"

namespace rankcover {

// Only as many floats as the tree's regions have are in use.
using Region = std::array<float, 2 * Chart::kMostAxes>;

// Some of a node's entries, by their places in it.
using Places = std::vector<std::uint32_t>;

// The places below `count` by rising key. Ties keep their order.
[[nodiscard]] Places places_by(const float* keys, std::size_t count);

// The first place of the least of some keys, none of which is negative.
[[nodiscard]] std::size_t place_of_least(std::span<const float> keys);

// Regions lie in columns, so that one pass compares a row with all of them.
class Entries {
 public:
  explicit Entries(std::size_t width = 0) : width_(static_cast<std::uint32_t>(width)) {}

  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] std::span<const std::uint32_t> ids() const { return ids_; }
  [[nodiscard]] std::size_t place_of(std::uint32_t id) const { return place_in(ids_, id, 0); }
  // A whole number of vectors.
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] const float* column(std::size_t column) const { return values_.data() + column * stride_; }
  [[nodiscard]] float* column(std::size_t column) { return values_.data() + column * stride_; }

  [[nodiscard]] Region region(std::size_t place) const {
    Region region;
    for (std::size_t i = 0; i < width_; ++i) region[i] = column(i)[place];
    return region;
  }
  void set_region(std::size_t place, const Region& region) {
    for (std::size_t i = 0; i < width_; ++i) column(i)[place] = region[i];
  }

  void clear() { ids_.clear(); }
  void reserve(std::size_t count);
  void push_back(std::uint32_t id, const Region& region) {
    if (width_ != 0 && size() == stride_) reserve(size() + 1);
    set_region(size(), region);
    ids_.push_back(id);
  }
  void insert(std::size_t place, std::uint32_t id, const Region& region);
  [[nodiscard]] Entries gather(std::span<const std::uint32_t> places, std::size_t room) const;

 private:
  std::vector<std::uint32_t> ids_;
  std::vector<float> values_;
  std::uint32_t width_;
  std::uint32_t stride_ = 0;
};

}  // namespace rankcover
