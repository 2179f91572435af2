// Regions that are boxes in the space's chart, for nodes of two children.
#pragma once

#include <numeric>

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
          limits_(collector.limits()),
          test_cycles_(25 + 100 * static_cast<double>(regions.axes->count) / float_terms_per_cycle()) {
      const std::size_t size = packet_.rows().size();
      for (std::size_t axis = 0; axis < regions.axes->count; ++axis) {
        const float* values = &packet_.lead[axis * kLanes];
        centre_[axis] = std::reduce(values, values + size) / static_cast<float>(size);
      }
    }

    template <class Visit>
    void for_each_child(const TreeShape& shape, std::size_t node, LaneMask active, const Visit& visit) {
      std::array<std::size_t, 2> children{node + 1, shape[node + 1].end};
      __builtin_prefetch(box(children[1]));
      if (centre_[regions_.splits[node].axis] > regions_.splits[node].cut) std::swap(children[0], children[1]);
      packet_.work.cycles += 2 * test_cycles_;
      for (const std::size_t child : children) {
        const LaneMask lanes = lanes_reaching_box(*regions_.axes, packet_.lead.data(), box(child), limits_, active);
        if (lanes != 0) visit(child, lanes);
      }
    }

   private:
    [[nodiscard]] const float* box(std::size_t node) const { return &regions_.boxes[node * 2 * regions_.axes->count]; }

    const BoxRegions& regions_;
    Packet& packet_;
    const float* limits_;
    double test_cycles_;
    std::array<float, Chart::kMostAxes> centre_{};
  };
};

}  // namespace rankcover
