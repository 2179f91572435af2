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

  [[nodiscard]] float radius_at(int level) const { return static_cast<float>(std::pow(base, level)); }
};

// Builds the levels from the top down. A node stops dividing its rows once at most `bucket_size` are left.
[[nodiscard]] CoverTree construct_cover_tree(const Space& space, double base, std::size_t bucket_size);

}  // namespace rankcover
