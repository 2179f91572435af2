// Where all the shards lie, as a tree of their boxes, so that routing a query need not test every one.
#pragma once

#include "coordinator/splits.h"
#include "coordinator/transport.h"
#include "src/distance/kernels/boxes.h"

namespace rankcover {

class ShardMap {
 public:
  // Collective.
  ShardMap(Transport& transport, const Shard& shard);

  [[nodiscard]] std::size_t ranks() const { return ranks_; }
  [[nodiscard]] std::size_t own_rank() const { return own_rank_; }
  [[nodiscard]] bool all_can_meet() const { return all_can_meet_; }

  // Calls `visit(rank, lanes)` for each other shard that some of the lanes' limits reach.
  template <class Visit>
  void for_each_in_reach(const float* lead, const float* limits, LaneMask lanes, const Visit& visit) const {
    const auto descend = [&](const auto& self, Regions node, LaneMask active) {
      const bool home = node.first <= own_rank_ && own_rank_ < node.end;
      if (home ? node.size() == 1 : points_[place_of(node)] == 0) return;
      if (!home) active = lanes_reaching_box(axes_, lead, box(node), limits, active);
      if (active == 0) return;
      if (node.size() == 1) return visit(node.first, active);
      self(self, node.low(), active);
      self(self, node.high(), active);
    };
    descend(descend, {0, ranks_}, lanes);
  }

 private:
  [[nodiscard]] std::size_t place_of(Regions node) const {
    return node.size() == 1 ? node.first : ranks_ + node.middle();
  }
  [[nodiscard]] const float* box(Regions node) const {
    return boxes_.data() + place_of(node) * 2 * axes_.count;
  }
  void enclose(Regions node);

  const Axes& axes_;
  std::size_t ranks_;
  std::size_t own_rank_;
  bool all_can_meet_ = true;
  // For the shards, and then for the nodes above them.
  std::vector<std::size_t> points_;
  std::vector<float> boxes_;
};

}  // namespace rankcover
