// The cover tree of Beygelzimer, Kakade and Langford, with each point stored once.
//
// Level i holds the nodes whose top is at least i, so levels nest. Nodes of a level are more than base^i
// apart (separation), and a node is within base^(top + 1) of its parent, whose top is greater (covering).
// Lengths are the space's own.
#pragma once

#include <climits>
#include <cmath>
#include <vector>

#include "src/distance/space.h"
#include "src/index/index.h"

namespace rankcover {

struct CoverTree {
  static constexpr int kRootTop = INT_MAX;

  struct Node {
    Row point;
    int top;
    std::vector<std::uint32_t> children{};  // By falling top.
    // Rows that are not nodes, because they are too few to be worth dividing or cannot be told from the
    // point.
    std::vector<Row> bucket{};
  };

  double base;
  std::vector<Node> nodes;  // The root is first, and every parent comes before its children.
  // The length that level 0 stands for. It is 1 in the space of the first build.
  double level_unit = 1;

  [[nodiscard]] float radius_at(int level) const {
    return static_cast<float>(std::pow(base, level) * level_unit);
  }
  // The highest level whose radius is less than a length, which is positive and finite.
  [[nodiscard]] int level_below(float length) const {
    int level = static_cast<int>(std::ceil(std::log(length / level_unit) / std::log(base))) + 1;
    while (radius_at(level) >= length) --level;
    return level;
  }
};

// Builds the levels from the top down. A node stops dividing its rows once at most `bucket_size` are left.
[[nodiscard]] CoverTree construct_cover_tree(const Space& space, double base, std::size_t bucket_size);

// Deletes the rows that `new_rows` marks as removed, renumbers the rest, and inserts `added`, keeping the
// invariants. The space holds the rows as they are afterwards, and at least one.
void revise_cover_tree(CoverTree& tree, const Space& space, std::span<const Row> new_rows,
                       std::span<const Row> added, std::size_t bucket_size);

// The two spaces may differ in their units.
[[nodiscard]] IndexState state_of(const CoverTree& tree, const Space& space);
[[nodiscard]] CoverTree cover_tree_from(const IndexState& state, const Space& space);

[[nodiscard]] std::unique_ptr<Index> freeze_cover_tree(const Space& space, const CoverTree& tree,
                                                       IndexState state);

// Calls `take(lane, length, place)` for the pairs of a packet and a tile whose keys are within the limits.
template <class Take>
void for_each_length(const Space& space, Packet& packet, LaneMask lanes, const Tiles& tiles, std::size_t tile,
                     const PerLane<float>& limits, const Take& take) {
  thread_local Shortlists hits;
  hits.drain(
      tiles.scan(packet, lanes, tile, {limits.data()}, hits), tiles.layout()[tile],
      [&](std::size_t lane, float key, std::size_t place) { take(lane, space.scale().root(key), place); });
}

}  // namespace rankcover
