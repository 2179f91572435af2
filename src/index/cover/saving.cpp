// A cover tree as flat arrays.
#include "src/index/cover/cover_tree.h"

namespace rankcover {
namespace {

struct SavedNode {
  Row point;
  std::int32_t top;
  std::uint32_t children;
  std::uint32_t bucket;
};

}  // namespace

IndexState state_of(const CoverTree& tree, const Space& space) {
  std::vector<SavedNode> nodes;
  std::vector<std::uint32_t> children;
  Buffer<Row> buckets;
  for (const CoverTree::Node& node : tree.nodes) {
    nodes.push_back({node.point, node.top, static_cast<std::uint32_t>(node.children.size()),
                     static_cast<std::uint32_t>(node.bucket.size())});
    children.insert(children.end(), node.children.begin(), node.children.end());
    buckets.insert(buckets.end(), node.bucket.begin(), node.bucket.end());
  }
  IndexState state;
  state.put("levels", std::array{tree.base, tree.level_unit / space.unit()});
  state.put("nodes", nodes);
  state.put("children", children);
  state.put("buckets", buckets);
  return state;
}

CoverTree cover_tree_from(const IndexState& state, const Space& space) {
  const auto levels = state.get<double>("levels");
  CoverTree tree{.base = levels[0], .nodes = {}, .level_unit = levels[1] * space.unit()};
  const auto* children = state.get<std::uint32_t>("children").data();
  const auto* buckets = state.get<Row>("buckets").data();
  for (const SavedNode& node : state.get<SavedNode>("nodes")) {
    tree.nodes.push_back(
        {node.point, node.top, {children, children + node.children}, {buckets, buckets + node.bucket}});
    children += node.children;
    buckets += node.bucket;
  }
  return tree;
}

}  // namespace rankcover
