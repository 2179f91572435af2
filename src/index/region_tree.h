// One flat tree of regions with one traversal. Tree indexes are builders that freeze into it.
#pragma once

#include <memory>
#include <vector>

#include "src/index/index.h"

namespace rankcover {

// Nodes in preorder. A node's first child follows it, and `end` skips its subtree.
class TreeShape {
 public:
  struct Node {
    std::uint32_t children;  // At most kTileRows. A leaf has none.
    std::uint32_t end;
    std::uint32_t first_tile;  // A leaf is exactly one tile.
    std::uint32_t end_tile;
  };

  // From each node's number of children, in preorder.
  explicit TreeShape(std::span<const std::uint32_t> children);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const Node& operator[](std::size_t node) const { return nodes_[node]; }

 private:
  std::vector<Node> nodes_;
};

// For each node, a low and a high end on each axis of the space's chart.
[[nodiscard]] std::vector<float> measure_boxes(const Space& space, const TreeShape& shape,
                                               const TileLayout& leaves);

// Merges a binary tree into as few nodes as have at most `widest` children each, and drops the others' boxes.
[[nodiscard]] TreeShape merge_binary_levels(const TreeShape& binary, std::size_t widest,
                                            std::vector<float>& boxes);

// Lanes for each of a node's children, in their order.
using ChildLanes = std::array<LaneMask, kTileRows>;

// `Regions::Walk(regions, collector)` serves one packet. Its `for_each_child(shape, node, active, traversal)`
// takes the children nearest first, and has the traversal `visit` each with those of the lanes `wanting` it
// whose limits at that moment reach it. Its `divide(shape, node, lanes, shares)` gives each lane to the child
// that is nearest to it.
template <class Regions>
class RegionTree : public Index {
 public:
  RegionTree(TreeShape shape, Regions regions, std::unique_ptr<Tiles> leaves)
      : shape_(std::move(shape)), regions_(std::move(regions)), leaves_(std::move(leaves)) {}

  [[nodiscard]] const TreeShape& shape() const { return shape_; }
  const TileLayout& groups() const final { return leaves_->layout(); }
  const Tiles* tiles() const final { return leaves_.get(); }

  void search(Collector& collector, std::optional<std::size_t> home) const final {
    LaneMask lanes = collector.packet().lanes();
    if (home) collector.scan_home(*leaves_, *home);
    const std::size_t end = groups().size();
    Traversal traversal{*this, collector, home.value_or(end), 0, end, {regions_, collector}};
    LaneMask unbounded = 0;
    for (std::size_t lane = 0; !home && lane < collector.packet().rows().size(); ++lane)
      unbounded |= collector.limits()[lane] == kNoLimit ? lane_bit(lane) : 0;
    lanes &= ~unbounded;
    if (lanes != 0) traversal.visit(0, lanes);
    if (unbounded != 0) traversal.visit_from_below(0, unbounded);
  }

  void search_tiles(Collector& collector, std::optional<std::size_t> home, std::size_t begin,
                    std::size_t end) const final {
    // The walk starts at the lowest inner node that holds all those tiles.
    std::size_t top = 0;
    for (std::size_t child = 1; child < shape_[top].end;) {
      const TreeShape::Node& node = shape_[child];
      if (node.children != 0 && node.first_tile <= begin && end <= node.end_tile) top = child;
      child = top == child ? child + 1 : node.end;
    }
    Traversal{*this, collector, home.value_or(end), begin, end, {regions_, collector}}.visit(
        top, collector.packet().lanes());
  }

 private:
  struct Traversal {
    const RegionTree& tree;
    Collector& collector;
    std::size_t home;
    std::size_t begin;
    std::size_t end;
    typename Regions::Walk walk;

    [[nodiscard]] LaneMask wanting(std::size_t node, std::size_t /*place*/, LaneMask active) const {
      return tree.shape_[node].first_tile < end && tree.shape_[node].end_tile > begin ? active : 0;
    }

    void expect(std::size_t node) const {
      if (tree.shape_[node].children == 0) tree.leaves_->prefetch(tree.shape_[node].first_tile);
    }

    void visit(std::size_t node, LaneMask active) {
      const TreeShape::Node& here = tree.shape_[node];
      if (here.children != 0) {
        walk.for_each_child(tree.shape_, node, active, *this);
      } else if (here.first_tile != home) {
        collector.scan(*tree.leaves_, here.first_tile, active);
      }
    }

    // Each lane starts at its own nearest leaf, and so has a tight limit before it meets the others' regions.
    void visit_from_below(std::size_t node, LaneMask active) {
      const TreeShape& shape = tree.shape_;
      if (shape[node].children == 0) return visit(node, active);
      Siblings siblings{.traversal = *this, .done = {}};
      walk.divide(shape, node, active, siblings.done);
      for (std::size_t child = node + 1, place = 0; child < shape[node].end;
           child = shape[child].end, ++place) {
        if (siblings.done[place] != 0) visit_from_below(child, siblings.done[place]);
      }
      walk.for_each_child(shape, node, active, siblings);
    }
  };

  // The children that each lane did not come up from.
  struct Siblings {
    Traversal& traversal;
    ChildLanes done;

    [[nodiscard]] LaneMask wanting(std::size_t /*node*/, std::size_t place, LaneMask active) const {
      return active & ~done[place];
    }
    void expect(std::size_t node) const { traversal.expect(node); }
    void visit(std::size_t node, LaneMask active) { traversal.visit(node, active); }
  };

  TreeShape shape_;
  Regions regions_;
  std::unique_ptr<Tiles> leaves_;
};

// A region tree that keeps what its builder would save.
template <class Regions>
class FrozenTree final : public RegionTree<Regions> {
 public:
  FrozenTree(TreeShape shape, Regions regions, std::unique_ptr<Tiles> leaves, IndexState state)
      : RegionTree<Regions>(std::move(shape), std::move(regions), std::move(leaves)),
        state_(std::move(state)) {}

  IndexState state() const override { return state_; }

 private:
  IndexState state_;
};

}  // namespace rankcover
