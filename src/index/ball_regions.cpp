#include "src/index/ball_regions.h"

#include "src/core/parallel.h"
#include "src/distance/kernels/balls.h"
#include "src/distance/kernels/boxes.h"

namespace rankcover {

float furthest_length(const KeyScale& scale, Packet& packet, std::size_t lane, const Tiles& tiles,
                      std::size_t first_tile, std::size_t end_tile) {
  thread_local Shortlists hits;
  PerLane<float> limits;
  limits.fill(kNoLimit);
  float furthest = 0;
  for (std::size_t tile = first_tile; tile < end_tile; ++tile) {
    tiles.scan(packet, lane_bit(lane), tile, {limits.data()}, hits);
    for (const float key : std::span(hits.keys(lane), std::exchange(hits.counts[lane], 0)))
      furthest = std::max(furthest, key);
  }
  return scale.root(furthest) * scale.gain;
}

BallRegions::BallRegions(const Space& space, const TreeShape& shape, const Tiles& leaves)
    : scale_(space.scale()), centre_tiles_(shape.size()), radii_(shape.size(), kNoLimit) {
  TileLayout centres;
  std::vector<Row> rows;
  for (std::size_t node = 0; node < shape.size(); ++node) {
    centre_tiles_[node] = static_cast<std::uint32_t>(centres.size());
    rows.clear();
    for (std::size_t child = node + 1; child < shape[node].end; child = shape[child].end) {
      rows.push_back(leaves.layout()[shape[child].first_tile].front());
    }
    centres.add(rows);
  }
  centres_ = space.pack(std::move(centres));
  if (space.chart() != nullptr) {
    axes_ = &space.chart()->axes();
    boxes_ = measure_boxes(space, shape, leaves.layout());
  }

  parallel_ranges(shape.size(), 256, [&](std::size_t begin, std::size_t end) {
    const std::unique_ptr<Packet> packet = space.make_packet();
    for (std::size_t node = begin; node < end; ++node) {
      if (shape[node].children == 0) continue;
      packet->load(space.points(), centres_->layout()[centre_tiles_[node]], Role::kStored);
      for (std::size_t child = node + 1, lane = 0; child < shape[node].end;
           child = shape[child].end, ++lane) {
        radii_[child] =
            furthest_length(scale_, *packet, lane, leaves, shape[child].first_tile, shape[child].end_tile) +
            packet->errors[lane] * scale_.gain;
      }
    }
  });
}

void BallRegions::Walk::divide(const TreeShape& /*shape*/, std::size_t node, LaneMask lanes,
                               ChildLanes& shares) {
  thread_local Shortlists hits;
  PerLane<float> least;
  least.fill(kNoLimit);
  PerLane<std::uint8_t> nearest{};
  const std::size_t tile = regions_.centre_tiles_[node];
  const LaneMask grown = regions_.centres_->scan(collector_.packet(), lanes, tile, {least.data()}, hits);
  hits.drain(grown, regions_.centres_->layout()[tile], [&](std::size_t lane, float key, std::size_t place) {
    if (key < least[lane]) nearest[lane] = static_cast<std::uint8_t>(place);
    least[lane] = std::min(least[lane], key);
  });
  while (lanes != 0) {
    const std::size_t lane = pop_lane(lanes);
    shares[nearest[lane]] |= lane_bit(lane);
  }
}

LaneMask BallRegions::Walk::still_in_reach(const Child& child, LaneMask lanes) const {
  lanes = lanes_within(child.least_keys.data(), collector_.reach(), lanes);
  const Axes* axes = regions_.axes_;
  if (lanes == 0 || axes == nullptr) return lanes;
  return lanes_reaching_box(*axes, collector_.packet().lead.data(),
                            &regions_.boxes_[child.node * 2 * axes->count], collector_.reach(), lanes);
}

std::span<const std::uint8_t> BallRegions::Walk::measure_children(const TreeShape& shape, std::size_t node,
                                                                  LaneMask active, Level& level) {
  const KeyScale& scale = regions_.scale_;
  Packet& packet = collector_.packet();
  level.children.resize(shape[node].children);
  float widest = 0;
  for (std::size_t place = 0, child = node + 1; place < level.children.size();
       ++place, child = shape[child].end) {
    level.children[place].node = child;
    level.children[place].lanes = 0;
    widest = std::max(widest, regions_.radii_[child]);
  }
  // The triangle has three keys, each of which may be off by the lane's error.
  PerLane<float> limits{};
  for (LaneMask left = active; left != 0;) {
    const std::size_t lane = pop_lane(left);
    limits[lane] =
        scale.limit(scale.root(collector_.reach()[lane]) * scale.gain + widest, 3 * packet.errors[lane]);
  }
  thread_local Shortlists hits;
  const std::size_t tile = regions_.centre_tiles_[node];
  const LaneMask grown = regions_.centres_->scan(packet, active, tile, {limits.data()}, hits);
  hits.drain(grown, regions_.centres_->layout()[tile], [&](std::size_t lane, float key, std::size_t place) {
    level.children[place].least_keys[lane] = key;
    level.children[place].lanes |= lane_bit(lane);
  });

  level.order.clear();
  for (std::size_t place = 0; place < level.children.size(); ++place) {
    Child& child = level.children[place];
    if (child.lanes == 0) continue;
    packet.work.cycles += 8 * static_cast<double>(lane_count(child.lanes));
    child.mean_key = bound_ball(scale, regions_.radii_[child.node], packet.errors.data(), child.lanes,
                                child.least_keys.data());
    child.lanes = lanes_within(child.least_keys.data(), collector_.reach(), child.lanes);
    if (child.lanes != 0) level.order.push_back(static_cast<std::uint8_t>(place));
  }
  std::ranges::sort(level.order, {}, [&](std::uint8_t place) { return level.children[place].mean_key; });
  return level.order;
}

}  // namespace rankcover
