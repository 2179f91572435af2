// Regions that are boxes in the space's chart. A node's children are tested a block at a time.
#pragma once

#include "src/distance/kernels/boxes.h"
#include "src/index/region_tree.h"

namespace rankcover {

class BoxRegions {
 public:
  // `boxes` are as measure_boxes() gives them. The axes outlive this.
  BoxRegions(const Axes& axes, const TreeShape& shape, std::span<const float> boxes);

  class Walk {
   public:
    Walk(const BoxRegions& regions, Collector& collector);

    template <class Traversal>
    void for_each_child(const TreeShape& shape, std::size_t node, LaneMask active, Traversal& traversal) {
      const Level& level = measure_children(shape, node, active);
      const std::uint32_t* children = &regions_.children_[regions_.first_blocks_[node] * kBlockBoxes];
      const std::uint64_t cuts = collector_.cuts();
      ++depth_;
      for (std::size_t turn = 0; turn < level.reached; ++turn) {
        if (turn + 1 < level.reached) traversal.expect(children[level.order[turn + 1] % kTileRows]);
        const std::size_t place = level.order[turn] % kTileRows;
        const BlockKeys& block = level.blocks[place / kBlockBoxes];
        LaneMask lanes = traversal.wanting(children[place], place, block.lanes_reaching(place % kBlockBoxes));
        if (collector_.cuts() != cuts) lanes = still_in_reach(block, place % kBlockBoxes, lanes);
        if (lanes != 0) traversal.visit(children[place], lanes);
      }
      --depth_;
    }

    void divide(const TreeShape& shape, std::size_t node, LaneMask lanes, ChildLanes& shares);

   private:
    struct Level {
      std::array<BlockKeys, kTileRows / kBlockBoxes> blocks;
      // The children in reach, nearest first: each one's place in the low bits of its keys' sum.
      std::array<std::uint32_t, kTileRows> order;
      std::size_t reached;
    };

    static std::vector<std::unique_ptr<Level>>& levels_of_thread();
    const Level& measure_children(const TreeShape& shape, std::size_t node, LaneMask active);

    [[nodiscard]] LaneMask still_in_reach(const BlockKeys& block, std::size_t box, LaneMask lanes) const {
      for (LaneMask left = lanes; left != 0;) {
        const std::size_t lane = pop_lane(left);
        lanes ^= static_cast<LaneMask>(block.keys[lane][box] > limits_[lane]) << lane;
      }
      return lanes;
    }

    const BoxRegions& regions_;
    Collector& collector_;
    const float* limits_;
    double lane_cycles_;
    std::vector<std::unique_ptr<Level>>& levels_ = levels_of_thread();
    std::size_t depth_ = 0;
  };

 private:
  const Axes* axes_;
  std::vector<std::uint32_t> first_blocks_;  // By node.
  std::vector<std::uint32_t> children_;      // The node of each box in the blocks.
  Buffer<float> blocks_;
};

}  // namespace rankcover
