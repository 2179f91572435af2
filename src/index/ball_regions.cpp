#include "src/index/ball_regions.h"

#include "src/core/parallel.h"
#include "src/distance/kernels/balls.h"
#include "src/distance/kernels/boxes.h"

namespace rankcover {
namespace {

// The number of inner nodes before it.
std::size_t centre_tile(const TreeShape& shape, std::size_t node) { return node - shape[node].first_tile; }

std::vector<Row> of_children(const TreeShape& shape, std::size_t node, std::span<const Row> by_node) {
  std::vector<Row> rows;
  for (std::size_t child = node + 1; child < shape[node].end; child = shape[child].end)
    rows.push_back(by_node[child]);
  return rows;
}

}  // namespace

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

TileLayout children_as_tiles(const TreeShape& shape, std::span<const Row> by_node) {
  TileLayout tiles;
  for (std::size_t node = 0; node < shape.size(); ++node) tiles.add(of_children(shape, node, by_node));
  return tiles;
}

Balls balls_around(std::vector<Row> centres, const Space& space, const TreeShape& shape,
                   const Tiles& leaves) {
  centres.resize(shape.size());
  // A scan names a child by its centre, so siblings' centres must differ.
  for (std::size_t node = 0; node < shape.size(); ++node) {
    std::vector<Row> rows = of_children(shape, node, centres);
    std::ranges::sort(rows);
    if (std::ranges::adjacent_find(rows) == rows.end()) continue;
    for (std::size_t child = node + 1; child < shape[node].end; child = shape[child].end)
      centres[child] = leaves.layout()[shape[child].first_tile].front();
  }
  Balls balls{space.pack(children_as_tiles(shape, centres)), std::vector<float>(shape.size(), kNoLimit)};
  const KeyScale& scale = space.scale();
  parallel_ranges(shape.size(), 256, [&](std::size_t begin, std::size_t end) {
    const std::unique_ptr<Packet> packet = space.make_packet();
    for (std::size_t node = begin; node < end; ++node) {
      if (shape[node].children == 0) continue;
      packet->load(space.points(), balls.centres->layout()[centre_tile(shape, node)], Role::kStored);
      for (std::size_t child = node + 1, lane = 0; child < shape[node].end;
           child = shape[child].end, ++lane) {
        balls.radii[child] =
            furthest_length(scale, *packet, lane, leaves, shape[child].first_tile, shape[child].end_tile) +
            packet->errors[lane] * scale.gain;
      }
    }
  });
  return balls;
}

BallRegions::BallRegions(const Space& space, const TreeShape& shape, const Tiles& leaves, Balls balls,
                         Boxes boxes)
    : scale_(space.scale()), centres_(std::move(balls.centres)), radii_(std::move(balls.radii)) {
  if (boxes == Boxes::kNo || space.chart() == nullptr) return;
  axes_ = &space.chart()->axes();
  boxes_ = measure_boxes(space, shape, leaves.layout());
}

void BallRegions::Walk::divide(const TreeShape& shape, std::size_t node, LaneMask lanes, ChildLanes& shares) {
  thread_local Shortlists hits;
  PerLane<float> least;
  least.fill(kNoLimit);
  PerLane<std::uint8_t> nearest{};
  const std::size_t tile = centre_tile(shape, node);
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
  const std::size_t tile = centre_tile(shape, node);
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
