// The R*-tree of Beckmann, Kriegel, Schneider and Seeger. It avoids overlap between leaves, splits along the
// axis that gives the squarest boxes, and first tries to spare the split by inserting some entries again.
#pragma once

#include "src/index/dynamic/box_tree.h"

namespace rankcover {

class RStarTree : public BoxTree {
 public:
  RStarTree(const Space& space, const Blueprint& blueprint, double least_share = kLeastShare)
      : BoxTree(space, blueprint.spec, least_share) {}

 protected:
  struct AxisCut {
    Division division;
    std::size_t axis = 0;
    float overlap = kNoLimit;
    float volumes = kNoLimit;  // Of both sides.
    float margins = 0;         // Summed over all the axis's cuts.
  };

  // Of the cuts across an axis that leave each side `least` entries, that of least overlap, then volume.
  [[nodiscard]] AxisCut cut_across(const Entries& entries, std::size_t axis, std::size_t least, bool points);
  // That cut for the axis of least summed margin.
  [[nodiscard]] AxisCut best_cut(NodeId node);

 private:
  NodeId route(NodeId node, std::uint32_t id, const Region& box) final;
  void relieve(NodeId node) override;

  [[nodiscard]] std::size_t least_overlapping(const Entries& leaves, const Region& box,
                                              std::size_t least_grown);

  std::vector<Region> tails_;
  std::vector<float> volumes_;
  std::vector<float> growths_;
};

}  // namespace rankcover
