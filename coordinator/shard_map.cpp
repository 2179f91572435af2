#include "coordinator/shard_map.h"

#include "coordinator/collectives.h"
#include "src/distance/kernels/columns.h"

namespace rankcover {
namespace {

struct ShardSummary {
  std::size_t points = 0;
  bool can_meet = false;
  std::vector<float> box;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(points, can_meet, box);
  }
};

}  // namespace

ShardMap::ShardMap(Transport& transport, const Shard& shard)
    : axes_(shard.setting().chart.axes()), ranks_(transport.size()), own_rank_(transport.rank()) {
  ShardSummary own{shard.points().size(), shard.can_meet(), {}};
  if (ranks_ > 1) own.box = shard.bounding_box();
  for (const ShardSummary& summary : gather_all(transport, own)) {
    all_can_meet_ &= summary.can_meet;
    points_.push_back(summary.points);
    boxes_.insert(boxes_.end(), summary.box.begin(), summary.box.end());
  }
  points_.resize(2 * ranks_);
  boxes_.resize(2 * boxes_.size());
  enclose({0, ranks_});
}

void ShardMap::enclose(Regions node) {
  if (node.size() == 1) return;
  enclose(node.low());
  enclose(node.high());
  points_[place_of(node)] = points_[place_of(node.low())] + points_[place_of(node.high())];
  const std::span both(boxes_.data() + place_of(node) * 2 * axes_.count, 2 * axes_.count);
  std::copy_n(box(node.low()), both.size(), both.begin());
  extend_box(both, box(node.high()));
}

}  // namespace rankcover
