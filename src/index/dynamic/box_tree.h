// What the R-trees share: regions that are the least boxes around their rows.
#pragma once

#include "src/distance/kernels/volumes.h"
#include "src/index/dynamic/coordinates.h"
#include "src/index/dynamic/dynamic_tree.h"

namespace rankcover {

// A region is a low and a high end for each axis.
class BoxTree : public DynamicTree {
 protected:
  static constexpr double kLeastShare = 0.4;

  BoxTree(const Space& space, const Spec& spec, double least_share)
      : DynamicTree(spec, 2 * space.chart()->axes().count, least_share), coordinates_(space) {}

  [[nodiscard]] Region region_of_row(Row row) const final {
    Region box;
    for (std::size_t axis = 0; axis < axes(); ++axis)
      box[2 * axis] = box[2 * axis + 1] = coordinates_[row][axis];
    return box;
  }
  [[nodiscard]] Region enclose(NodeId node) final;

  [[nodiscard]] std::size_t axes() const { return coordinates_.axes(); }
  [[nodiscard]] BoxColumns boxes(const Entries& entries) const {
    return {entries.column(0), entries.stride(), axes(), entries.size(), coordinates_.thickness()};
  }
  [[nodiscard]] Region bounds(const Entries& entries) const;
  [[nodiscard]] bool contains(const Entries& entries, std::size_t place, const Region& box) const;
  // Widens a child's box to take in another, and returns the child.
  NodeId widen(NodeId node, std::size_t place, const Region& box);

  [[nodiscard]] float volume(const Region& box) const;
  // The volume that two boxes share.
  [[nodiscard]] float overlap(const Region& first, const Region& second) const;
  // The sum of the sides.
  [[nodiscard]] float margin(const Region& box) const;

 private:
  Coordinates coordinates_;
};

}  // namespace rankcover
