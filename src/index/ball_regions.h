// Regions that are balls. They need only the triangle inequality. Where the space has a chart, each ball can
// also be cut down to a box, which fits long, thin data far better.
#pragma once

#include <deque>

#include "src/index/region_tree.h"

namespace rankcover {

struct Balls {
  std::unique_ptr<Tiles> centres;  // One tile for each inner node: its children's centres.
  std::vector<float> radii;        // By node: the true length to its furthest row.
};

// A tile for each inner node, with the entries of `by_node` for its children.
[[nodiscard]] TileLayout children_as_tiles(const TreeShape& shape, std::span<const Row> by_node);
// `centres` has a stored row for each node. If it is empty, or siblings would share a centre, theirs are
// their first rows.
[[nodiscard]] Balls balls_around(std::vector<Row> centres, const Space& space, const TreeShape& shape,
                                 const Tiles& leaves);

class BallRegions {
 public:
  enum class Boxes : std::uint8_t { kNo, kYes };

  BallRegions(const Space& space, const TreeShape& shape, const Tiles& leaves, Balls balls, Boxes boxes);

  class Walk {
   public:
    Walk(const BallRegions& regions, Collector& collector) : regions_(regions), collector_(collector) {}

    template <class Traversal>
    void for_each_child(const TreeShape& shape, std::size_t node, LaneMask active, Traversal& traversal) {
      if (depth_ == levels_.size()) levels_.emplace_back();
      Level& level = levels_[depth_++];
      for (const std::uint8_t place : measure_children(shape, node, active, level)) {
        const Child& child = level.children[place];
        LaneMask lanes = traversal.wanting(child.node, place, child.lanes);
        if (lanes != 0) lanes = still_in_reach(child, lanes);
        if (lanes != 0) traversal.visit(child.node, lanes);
      }
      --depth_;
    }

    void divide(const TreeShape& shape, std::size_t node, LaneMask lanes, ChildLanes& shares);

   private:
    struct Child {
      PerLane<float> least_keys;  // No row of the child has a smaller key.
      std::size_t node;
      LaneMask lanes;
      float mean_key;
    };
    struct Level {
      Buffer<Child> children;
      std::vector<std::uint8_t> order;
    };

    // Returns the places of the children in reach, nearest first.
    std::span<const std::uint8_t> measure_children(const TreeShape& shape, std::size_t node, LaneMask active,
                                                   Level& level);

    [[nodiscard]] LaneMask still_in_reach(const Child& child, LaneMask lanes) const;

    const BallRegions& regions_;
    Collector& collector_;
    std::deque<Level> levels_;  // Growing it must not move the levels in use.
    std::size_t depth_ = 0;
  };

 private:
  KeyScale scale_;
  std::unique_ptr<Tiles> centres_;
  std::vector<float> radii_;
  const Axes* axes_ = nullptr;
  std::vector<float> boxes_;
};

// The longest length from one lane's query to any row of a run of tiles.
[[nodiscard]] float furthest_length(const KeyScale& scale, Packet& packet, std::size_t lane,
                                    const Tiles& tiles, std::size_t first_tile, std::size_t end_tile);

}  // namespace rankcover
