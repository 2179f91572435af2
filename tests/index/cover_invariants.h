// What must hold of a cover tree after construction and after every change.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "src/index/cover/cover_tree.h"

namespace rankcover {

// The tree is built from float32 keys, and `length` comes from the reference function.
inline void expect_cover_invariants(const CoverTree& tree, std::size_t rows,
                                    const std::function<double(Row, Row)>& length) {
  constexpr double kRounding = 1e-5;
  std::vector<Row> held;
  std::vector<Row> reached{0};
  for (const CoverTree::Node& node : tree.nodes) {
    held.push_back(node.point);
    held.insert(held.end(), node.bucket.begin(), node.bucket.end());
    reached.insert(reached.end(), node.children.begin(), node.children.end());
  }
  std::ranges::sort(held);
  std::ranges::sort(reached);
  ASSERT_TRUE(std::ranges::equal(held, all_rows(rows))) << "not every row once";
  ASSERT_TRUE(std::ranges::equal(reached, all_rows(tree.nodes.size()))) << "not every node under one parent";
  ASSERT_EQ(tree.nodes.front().top, CoverTree::kRootTop);

  for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
    const CoverTree::Node& node = tree.nodes[index];
    // A parent is in the level above its child's top, and by nesting in every level below.
    int highest = node.top - 1;
    for (const std::uint32_t below : node.children) {
      const CoverTree::Node& child = tree.nodes[below];
      ASSERT_GT(below, index) << "a child before its parent";
      ASSERT_LE(child.top, std::exchange(highest, child.top)) << "nesting";
      ASSERT_LE(length(node.point, child.point), tree.radius_at(child.top + 1) * (1 + kRounding))
          << "covering";
    }
    const double radius = tree.radius_at(node.top) * (1 - kRounding);
    const auto too_near = [&](const CoverTree::Node& other) {
      return &other != &node && other.top >= node.top && length(node.point, other.point) <= radius;
    };
    ASSERT_TRUE(std::ranges::none_of(tree.nodes, too_near)) << "separation";
  }
}

}  // namespace rankcover
