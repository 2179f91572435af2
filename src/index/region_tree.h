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

// `Regions::Walk(regions, collector)` serves one packet. Its `for_each_child(shape, node, active, traversal)`
// takes the children that the traversal `wants`, nearest first, and has it `visit` each with the lanes whose
// limits at that moment reach the child.
template <class Regions>
class RegionTree final : public Index {
 public:
  RegionTree(TreeShape shape, Regions regions, std::unique_ptr<Tiles> leaves)
      : shape_(std::move(shape)), regions_(std::move(regions)), leaves_(std::move(leaves)) {}

  const TileLayout& groups() const override { return leaves_->layout(); }
  const Tiles* tiles() const override { return leaves_.get(); }

  void search(Collector& collector, std::optional<std::size_t> home) const override {
    if (home) collector.scan(*leaves_, *home, collector.packet().lanes());
    search_tiles(collector, home, 0, groups().size());
  }

  void search_tiles(Collector& collector, std::optional<std::size_t> home, std::size_t begin,
                    std::size_t end) const override {
    Traversal{*this, collector, home.value_or(end), begin, end, {regions_, collector}}.visit(
        0, collector.packet().lanes());
  }

 private:
  struct Traversal {
    const RegionTree& tree;
    Collector& collector;
    std::size_t home;
    std::size_t begin;
    std::size_t end;
    typename Regions::Walk walk;

    [[nodiscard]] bool wants(std::size_t node) const {
      return tree.shape_[node].first_tile < end && tree.shape_[node].end_tile > begin;
    }

    void visit(std::size_t node, LaneMask active) {
      const TreeShape::Node& here = tree.shape_[node];
      if (here.children != 0) {
        walk.for_each_child(tree.shape_, node, active, *this);
      } else if (here.first_tile != home) {
        collector.scan(*tree.leaves_, here.first_tile, active);
      }
    }
  };

  TreeShape shape_;
  Regions regions_;
  std::unique_ptr<Tiles> leaves_;
};

}  // namespace rankcover
