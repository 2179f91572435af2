#include "src/index/box_regions.h"

#include "src/distance/kernels/simd.h"

namespace rankcover {
namespace {

// Keys are never negative, so their bits order as they do.
std::uint32_t with_place(float key, std::size_t place) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint32_t>(key) / kTileRows * kTileRows + place);
}

}  // namespace

BoxRegions::BoxRegions(const Axes& axes, const TreeShape& shape, std::span<const float> boxes)
    : axes_(&axes), first_blocks_(shape.size()) {
  for (std::size_t node = 0; node < shape.size(); ++node) {
    first_blocks_[node] = static_cast<std::uint32_t>(children_.size() / kBlockBoxes);
    for (std::size_t child = node + 1; child < shape[node].end; child = shape[child].end)
      children_.push_back(static_cast<std::uint32_t>(child));
    children_.resize(round_up(children_.size(), kBlockBoxes));
  }
  const std::size_t ends = 2 * axes.count;
  blocks_.resize(children_.size() * ends);
  for (std::size_t slot = 0; slot < children_.size(); ++slot) {
    float* first = &blocks_[slot / kBlockBoxes * kBlockBoxes * ends + slot % kBlockBoxes];
    for (std::size_t end = 0; end < ends; ++end)
      first[end * kBlockBoxes] = boxes[children_[slot] * ends + end];
  }
}

BoxRegions::Walk::Walk(const BoxRegions& regions, Collector& collector)
    : regions_(regions),
      collector_(collector),
      limits_(collector.reach()),
      lane_cycles_(8 +
                   2 * static_cast<double>(kBlockBoxes * regions.axes_->count) / float_terms_per_cycle()) {}

// A thread walks one tree at a time, and would otherwise allocate these for every packet.
std::vector<std::unique_ptr<BoxRegions::Walk::Level>>& BoxRegions::Walk::levels_of_thread() {
  thread_local std::vector<std::unique_ptr<Level>> levels;
  return levels;
}

const BoxRegions::Walk::Level& BoxRegions::Walk::measure_children(const TreeShape& shape, std::size_t node,
                                                                  LaneMask active) {
  if (depth_ == levels_.size()) levels_.push_back(std::make_unique_for_overwrite<Level>());
  Level& level = *levels_[depth_];
  Packet& packet = collector_.packet();
  const std::size_t block_size = 2 * regions_.axes_->count * kBlockBoxes;
  const float* block = &regions_.blocks_[regions_.first_blocks_[node] * block_size];
  std::size_t reached = 0;
  for (std::size_t first = 0; first < shape[node].children; first += kBlockBoxes, block += block_size) {
    BlockKeys& keys = level.blocks[first / kBlockBoxes];
    LaneMask boxes = measure_block(*regions_.axes_, packet.lead.data(), block, limits_, active, keys) &
                     first_lanes(shape[node].children - first);
    packet.work.cycles += 60 + lane_cycles_ * static_cast<double>(lane_count(active));
    while (boxes != 0) {
      const std::size_t box = pop_lane(boxes);
      std::uint32_t ranked = with_place(keys.sums[box], first + box);
      for (std::uint32_t& earlier : std::span(level.order).first(reached))
        ranked = std::max(ranked, std::exchange(earlier, std::min(earlier, ranked)));
      level.order[reached++] = ranked;
    }
  }
  level.reached = reached;
  return level;
}

void BoxRegions::Walk::divide(const TreeShape& shape, std::size_t node, LaneMask lanes, ChildLanes& shares) {
  divide_among_boxes(measure_children(shape, node, lanes).blocks.data(), shape[node].children, lanes,
                     shares.data());
}

}  // namespace rankcover
