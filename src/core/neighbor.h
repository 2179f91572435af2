// One search result, its order, and what a search is asked for.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "src/core/buffer.h"

namespace rankcover {

using Id = std::uint64_t;   // A row of the whole data set.
using Row = std::uint32_t;  // A row of one process's points.

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Neighbor {
  double distance;  // Never NaN, which would break the order.
  Id id;

  // Ids break ties, so the order of discovery cannot change an answer.
  auto operator<=>(const Neighbor&) const = default;
};

// The `count` nearest rows within `radius`, boundary included. A search sets one and leaves the other open.
struct Goal {
  static constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

  std::size_t count = kAll;
  double radius = kInfinity;
  // A tree may skip regions that are further than the last neighbour's distance over 1 + epsilon.
  double epsilon = 0;
  // How hard an approximate index looks, in its own unit. At 0 it answers exactly, by a scan.
  double effort = 0;

  [[nodiscard]] bool by_radius() const { return count == kAll; }
};

// Sorted neighbour lists, end to end.
struct NeighborLists {
  Buffer<std::uint64_t> offsets{0};
  Buffer<Neighbor> neighbors;

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
  [[nodiscard]] std::span<const Neighbor> operator[](std::size_t list) const {
    return std::span(neighbors).subspan(offsets[list], offsets[list + 1] - offsets[list]);
  }
  void push_back(std::span<const Neighbor> list) {
    const std::size_t start = neighbors.size();
    neighbors.resize(start + list.size());
    std::copy(list.begin(), list.end(), neighbors.data() + start);
    offsets.push_back(neighbors.size());
  }
  void clear() {
    offsets.resize(1);
    neighbors.clear();
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(offsets, neighbors);
  }
};

}  // namespace rankcover
