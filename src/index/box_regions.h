// Regions that are boxes in the space's chart, for nodes of two children.
#pragma once

#include "src/distance/kernels/float_tiles.h"
#include "src/distance/kernels/simd.h"
#include "src/index/region_tree.h"

namespace rankcover {

struct BoxRegions {
  // Queries at or below the cut visit the first child first.
  struct Split {
    std::uint32_t axis = 0;
    float cut = 0;
  };

  const Axes* axes;
  std::vector<float> boxes;  // For each node, a low and a high end on each axis.
  std::vector<Split> splits;

  class Walk {
   public:
    Walk(const BoxRegions& regions, Collector& collector)
        : regions_(regions),
          packet_(collector.packet()),
          limits_(collector.reach()),
          test_cycles_(25 + 100 * static_cast<double>(regions.axes->count) / float_terms_per_cycle()) {
      // A few of the queries place the packet well enough.
      const std::size_t step = 1 + packet_.rows().size() / 8;
      const std::size_t count = (packet_.rows().size() + step - 1) / step;
      for (std::size_t axis = 0; axis < regions.axes->count; ++axis) {
        for (std::size_t i = 0; i < count; ++i) centre_[axis] += packet_.lead[axis * kLanes + i * step];
        centre_[axis] /= static_cast<float>(count);
      }
    }

    template <class Traversal>
    void for_each_child(const TreeShape& shape, std::size_t node, LaneMask active, Traversal& traversal) {
      const std::array<std::size_t, 2> children{node + 1, shape[node + 1].end};
      __builtin_prefetch(box(children[1]));
      const auto [axis, cut] = regions_.splits[node];
      const float at = divided_ ? packet_.lead[axis * kLanes + std::countr_zero(active)] : centre_[axis];
      const std::size_t nearer = at > cut ? 1 : 0;

      for (const std::size_t place : {nearer, 1 - nearer}) {
        const std::size_t child = children[place];
        LaneMask lanes = traversal.wanting(child, place, active);
        if (lanes == 0) continue;
        packet_.work.cycles += test_cycles_;
        lanes = lanes_reaching_box(*regions_.axes, packet_.lead.data(), box(child), limits_, lanes);
        if (lanes != 0) traversal.visit(child, lanes);
      }
    }

    void divide(const TreeShape& /*shape*/, std::size_t node, LaneMask lanes, ChildLanes& shares) {
      divided_ = true;
      const auto [axis, cut] = regions_.splits[node];
      while (lanes != 0) {
        const std::size_t lane = pop_lane(lanes);
        shares[packet_.lead[axis * kLanes + lane] > cut ? 1 : 0] |= lane_bit(lane);
      }
    }

   private:
    [[nodiscard]] const float* box(std::size_t node) const {
      return &regions_.boxes[node * 2 * regions_.axes->count];
    }

    const BoxRegions& regions_;
    Packet& packet_;
    const float* limits_;
    double test_cycles_;
    std::array<float, Chart::kMostAxes> centre_{};
    bool divided_ = false;  // The lanes lie apart, so one that is active says more than their centre.
  };
};

}  // namespace rankcover
