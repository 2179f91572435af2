// Batch construction. Each row that is not yet placed belongs to the cell of one node, within the current
// level's radius. Going down a level, rows outside the smaller radius move to any node that still covers
// them; of those that none covers, a separated set becomes new nodes.
#include <algorithm>

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/index/ball_regions.h"
#include "src/index/cover/cover_tree.h"

namespace rankcover {
namespace {

struct Member {
  Row row;
  float length;
};

struct Cell {
  std::vector<Member> members;
  float reach = 0;  // The longest member's length when the level began.
};

class Construction {
 public:
  Construction(const Space& space, double base, std::size_t bucket_size)
      : space_(space), bucket_size_(bucket_size), tree_{base, {}}, node_of_row_(space.points().size()) {
    for (std::size_t thread = 0; thread < thread_count(); ++thread) packets_.push_back(space.make_packet());
  }

  CoverTree run() && {
    const Buffer<Row> rows = all_rows(space_.points().size());
    add_node(0, CoverTree::kRootTop);
    // Lengths that overflow float32 fit no level.
    tree_.nodes[0].bucket =
        assign(std::span(rows).subspan(1), std::span(rows).first(1), KeyScale::kSaturated);
    while (true) {
      const float reach = close_small_cells();
      if (reach == 0) break;
      level_ = tree_.level_below(reach);
      descend();
    }
    return std::move(tree_);
  }

 private:
  struct Near {
    std::uint32_t node;
    float length;
  };

  std::uint32_t add_node(Row point, int top) {
    node_of_row_[point] = static_cast<std::uint32_t>(tree_.nodes.size());
    tree_.nodes.push_back({point, top});
    cells_.emplace_back();
    return node_of_row_[point];
  }

  // Returns the longest reach of the cells that stay open.
  float close_small_cells() {
    float longest = 0;
    for (std::size_t node = 0; node < cells_.size(); ++node) {
      Cell& cell = cells_[node];
      cell.reach = 0;
      for (const Member& member : cell.members) cell.reach = std::max(cell.reach, member.length);
      if (cell.members.size() < bucket_size_ || cell.reach == 0) {
        for (const Member& member : cell.members) tree_.nodes[node].bucket.push_back(member.row);
        cell = {};
      }
      longest = std::max(longest, cell.reach);
    }
    return longest;
  }

  [[nodiscard]] PerLane<float> limits_for(float length) const {
    PerLane<float> limits;
    limits.fill(space_.scale().limit(length, 0));
    return limits;
  }

  // Puts each row in the cell of the nearest centre within `radius`, and returns the rows that have none.
  std::vector<Row> assign(std::span<const Row> rows, std::span<const Row> centres, float radius) {
    const std::unique_ptr<Tiles> tiles = space_.pack(TileLayout(centres));
    const PerLane<float> limits = limits_for(radius);
    std::vector<Member> nearest(rows.size(), {0, kNoLimit});
    parallel_ranges(rows.size(), 16 * kLanes, [&](std::size_t begin, std::size_t end) {
      Packet& packet = *packets_[thread_number()];
      for (std::size_t first = begin; first < end; first += kLanes) {
        packet.load(space_.points(), rows.subspan(first, std::min(kLanes, end - first)), Role::kStored);
        for (std::size_t tile = 0; tile < tiles->layout().size(); ++tile) {
          for_each_length(space_, packet, packet.lanes(), *tiles, tile, limits,
                          [&](std::size_t lane, float length, std::size_t place) {
                            if (length < nearest[first + lane].length)
                              nearest[first + lane] = {tiles->layout()[tile][place], length};
                          });
        }
      }
    });
    std::vector<Row> uncovered;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (nearest[i].length <= radius) {
        cells_[node_of_row_[nearest[i].row]].members.push_back({rows[i], nearest[i].length});
      } else {
        uncovered.push_back(rows[i]);
      }
    }
    return uncovered;
  }

  // Takes from `rows` some that are more than `radius` apart.
  std::vector<Row> take_separated(std::vector<Row>& rows, float radius) {
    const Buffer<Row> places = sample_rows(rows.size(), kLanes);
    std::vector<Row> candidates;
    for (const Row place : places) candidates.push_back(rows[place]);
    Packet& packet = *packets_.front();
    packet.load(space_.points(), candidates, Role::kStored);
    PerLane<LaneMask> too_near{};
    for_each_length(space_, packet, packet.lanes(), *space_.pack(TileLayout(candidates)), 0,
                    limits_for(radius), [&](std::size_t lane, float length, std::size_t place) {
                      too_near[lane] |= length <= radius ? lane_bit(place) : 0;
                    });
    std::vector<Row> taken;
    LaneMask taken_lanes = 0;
    for (std::size_t lane = candidates.size(); lane-- > 0;) {
      if ((too_near[lane] & taken_lanes) != 0) continue;
      taken_lanes |= lane_bit(lane);
      taken.push_back(candidates[lane]);
      rows[places[lane]] = rows.back();
      rows.pop_back();
    }
    return taken;
  }

  // Separation holds across the whole level, so the nodes of the cells around count too, new ones included.
  void divide(std::uint32_t node, std::span<const Near> around) {
    const float radius = tree_.radius_at(level_);
    const float span = (cells_[node].reach + radius) * margin();
    std::vector<Row> rivals;
    for (const auto [other, length] : around) {
      if (other != node && length <= span) rivals.push_back(tree_.nodes[other].point);
      if (length > span + cells_[other].reach * margin()) continue;
      const auto& children = tree_.nodes[other].children;
      for (auto child = children.rbegin(); child != children.rend() && tree_.nodes[*child].top == level_;
           ++child) {
        rivals.push_back(tree_.nodes[*child].point);
      }
    }
    std::vector<Row> outside;
    std::erase_if(cells_[node].members, [&](const Member& member) {
      if (member.length > radius) outside.push_back(member.row);
      return member.length > radius;
    });
    if (!rivals.empty()) outside = assign(outside, rivals, radius);
    while (!outside.empty()) {
      const std::vector<Row> centres = take_separated(outside, radius);
      for (const Row centre : centres) {
        const std::uint32_t child = add_node(centre, level_);
        tree_.nodes[node].children.push_back(child);
      }
      if (!outside.empty()) outside = assign(outside, centres, radius);
    }
  }

  [[nodiscard]] float margin() const { return space_.scale().gain * space_.scale().gain; }

  [[nodiscard]] std::vector<Row> points_in_preorder() const {
    std::vector<Row> points;
    for (std::vector<std::uint32_t> stack{0}; !stack.empty();) {
      const CoverTree::Node& node = tree_.nodes[stack.back()];
      stack.pop_back();
      points.push_back(node.point);
      stack.insert(stack.end(), node.children.begin(), node.children.end());
    }
    return points;
  }

  // The level's old nodes in tiles, with a ball around each tile so that most can be passed over.
  struct NodeTiles {
    std::unique_ptr<Tiles> nodes;
    std::unique_ptr<Tiles> centres;
    std::vector<float> radii;
  };

  NodeTiles tile_nodes(std::span<const Row> points) {
    NodeTiles tiles{space_.pack(TileLayout(points)), nullptr, {}};
    std::vector<Row> centres;
    for (std::size_t tile = 0; tile < tiles.nodes->layout().size(); ++tile) {
      centres.push_back(tiles.nodes->layout()[tile].front());
      packets_.front()->load(space_.points(), {&centres.back(), 1}, Role::kStored);
      tiles.radii.push_back(
          furthest_length(space_.scale(), *packets_.front(), 0, *tiles.nodes, tile, tile + 1));
    }
    tiles.centres = space_.pack(TileLayout(centres));
    return tiles;
  }

  std::vector<std::vector<Near>> find_around(std::span<const Row> points, const NodeTiles& tiles,
                                             float span) {
    Packet& packet = *packets_.front();
    packet.load(space_.points(), points, Role::kStored);
    std::vector<LaneMask> reaching(tiles.radii.size());
    for (std::size_t group = 0; group < tiles.centres->layout().size(); ++group) {
      for_each_length(space_, packet, packet.lanes(), *tiles.centres, group, limits_for(kNoLimit),
                      [&](std::size_t lane, float length, std::size_t place) {
                        const std::size_t tile = group * kTileRows + place;
                        if (length <= (span + tiles.radii[tile]) * margin() || length == kNoLimit)
                          reaching[tile] |= lane_bit(lane);
                      });
    }
    std::vector<std::vector<Near>> around(points.size());
    const PerLane<float> limits = limits_for(span);
    for (std::size_t tile = 0; tile < reaching.size(); ++tile) {
      if (reaching[tile] == 0) continue;
      for_each_length(space_, packet, reaching[tile], *tiles.nodes, tile, limits,
                      [&](std::size_t lane, float length, std::size_t place) {
                        around[lane].push_back({node_of_row_[tiles.nodes->layout()[tile][place]], length});
                      });
    }
    return around;
  }

  void descend() {
    const float radius = tree_.radius_at(level_);
    const std::vector<Row> points = points_in_preorder();
    const NodeTiles tiles = tile_nodes(points);
    std::vector<Row> dividing;
    std::ranges::copy_if(points, std::back_inserter(dividing),
                         [&](Row point) { return cells_[node_of_row_[point]].reach > radius; });
    const float span = (2 * tree_.radius_at(level_ + 1) + radius) * margin();
    for (std::size_t first = 0; first < dividing.size(); first += kLanes) {
      const auto some = std::span(dividing).subspan(first, std::min(kLanes, dividing.size() - first));
      const auto around = find_around(some, tiles, span);
      for (std::size_t i = 0; i < some.size(); ++i) divide(node_of_row_[some[i]], around[i]);
    }
  }

  const Space& space_;
  std::size_t bucket_size_;
  CoverTree tree_;
  std::vector<Cell> cells_;
  Buffer<std::uint32_t> node_of_row_;
  std::vector<std::unique_ptr<Packet>> packets_;  // One for each thread.
  int level_ = 0;
};

}  // namespace

CoverTree construct_cover_tree(const Space& space, double base, std::size_t bucket_size) {
  return Construction(space, base, bucket_size).run();
}

}  // namespace rankcover
