#include "src/index/ball_regions.h"

#include "src/core/parallel.h"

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
    level.children[place].mean_length = 0;
    widest = std::max(widest, regions_.radii_[child]);
  }
  // The triangle has three keys, each of which may be off by the lane's error.
  PerLane<float> limits{};
  for (LaneMask left = active; left != 0;) {
    const std::size_t lane = pop_lane(left);
    limits[lane] =
        scale.limit(scale.root(collector_.limits()[lane]) * scale.gain + widest, 3 * packet.errors[lane]);
  }
  thread_local Shortlists hits;
  const std::size_t tile = regions_.centre_tiles_[node];
  const LaneMask grown = regions_.centres_->scan(packet, active, tile, {limits.data()}, hits);
  const float shrink = 1 / scale.gain;
  hits.drain(grown, regions_.centres_->layout()[tile], [&](std::size_t lane, float key, std::size_t place) {
    Child& child = level.children[place];
    const float length = scale.root(std::min(key, KeyScale::kSaturated / 2));
    const float gap = length * shrink - regions_.radii_[child.node] - 3 * packet.errors[lane];
    child.least_keys[lane] = scale.limit(std::max(0.0F, gap) * shrink * shrink, 0);
    child.lanes |= lane_bit(lane);
    child.mean_length += length;
    packet.work.cycles += 12;
  });

  level.order.clear();
  for (std::size_t place = 0; place < level.children.size(); ++place) {
    Child& child = level.children[place];
    if (child.lanes == 0) continue;
    child.mean_length /= static_cast<float>(lane_count(child.lanes));
    level.order.push_back(static_cast<std::uint8_t>(place));
  }
  std::ranges::sort(level.order, {}, [&](std::uint8_t place) { return level.children[place].mean_length; });
  return level.order;
}

LaneMask BallRegions::Walk::still_in_reach(const Child& child) const {
  LaneMask lanes = 0;
  for (LaneMask left = child.lanes; left != 0;) {
    const std::size_t lane = pop_lane(left);
    lanes |= static_cast<LaneMask>(child.least_keys[lane] <= collector_.limits()[lane]) << lane;
  }
  return lanes;
}

}  // namespace rankcover
