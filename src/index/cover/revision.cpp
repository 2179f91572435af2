// Insertion and deletion.
//
// Both rest on one search: for the nearest node that covers a row, that is, whose top level's radius reaches
// it. Placing the row just below that length keeps it separated, since any node too near it on a level that
// they share would cover it and be nearer.
#include <algorithm>

#include "src/core/parallel.h"
#include "src/index/cover/cover_tree.h"

namespace rankcover {
namespace {

class Revision {
 public:
  Revision(CoverTree& tree, const Space& space, std::size_t bucket_size)
      : tree_(tree),
        nodes_(tree.nodes),
        space_(space),
        bucket_size_(bucket_size),
        links_(nodes_.size()),
        probes_(thread_count()) {
    for (Probe& probe : probes_) probe.packet = space.make_packet();
  }

  void run(std::span<const Row> new_rows, std::span<const Row> added) {
    homeless_.assign(added.begin(), added.end());
    std::vector<std::uint32_t> orphans = remove(new_rows);
    if (!orphans.empty() || !homeless_.empty()) measure_links();
    // An orphan that must rise has then met every node that is higher than it was.
    std::ranges::stable_sort(orphans, {}, [&](std::uint32_t node) { return nodes_[node].top; });
    if (nodes_[root_].point == EarlierIndex::kRemoved) replace_root(orphans);
    root_tile_ = pack_points({&root_, 1});
    for (; !orphans.empty(); orphans.pop_back()) adopt(orphans.back());
    insert_homeless();
    std::ranges::sort(crowded_);
    crowded_.erase(std::unique(crowded_.begin(), crowded_.end()), crowded_.end());
    while (!crowded_.empty()) {
      const std::uint32_t node = crowded_.back();
      crowded_.pop_back();
      thin_out(node);
    }
    renumber();
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};
  static constexpr float kCareForBuckets = 0.25F;

  struct Link {
    std::uint32_t parent = kNone;
    float cover = 0;                    // The radius of its top level.
    float radius = 0;                   // At least the length to every node below.
    float widest_child = 0;             // The largest of its children's radii.
    float reach = -1;                   // No node below covers a row that is further than this.
    std::unique_ptr<Tiles> children{};  // Packed when first needed.
  };
  struct Cover {
    std::uint32_t node = kNone;
    float length = kNoLimit;
  };
  // What a thread searches with.
  struct Probe {
    PerLane<float> limits{};
    std::unique_ptr<Packet> packet;
    std::vector<Cover> pending;
  };
  struct BucketRow {
    Row row;
    float length;
  };

  // Returns the nodes that lose their parent.
  std::vector<std::uint32_t> remove(std::span<const Row> new_rows) {
    for (CoverTree::Node& node : nodes_) {
      node.point = new_rows[node.point];
      for (Row& row : node.bucket) row = new_rows[row];
      std::erase(node.bucket, EarlierIndex::kRemoved);
    }
    std::vector<std::uint32_t> orphans;
    for (CoverTree::Node& node : nodes_) {
      std::erase_if(node.children,
                    [&](std::uint32_t child) { return nodes_[child].point == EarlierIndex::kRemoved; });
      if (node.point != EarlierIndex::kRemoved) continue;
      orphans.insert(orphans.end(), node.children.begin(), node.children.end());
      homeless_.insert(homeless_.end(), node.bucket.begin(), node.bucket.end());
      node.children.clear();
    }
    return orphans;
  }

  Probe& probe() { return probes_[thread_number()]; }
  void load(Row row) { probe().packet->load(space_.points(), {&row, 1}, Role::kStored); }

  // Calls `take(place, length)` for the tiles' rows that are within `reach` of the loaded row.
  template <class Take>
  void measure(const Tiles& tiles, float reach, const Take& take) {
    Probe& own = probe();
    own.limits[0] = space_.scale().limit(reach, 0);
    for (std::size_t tile = 0; tile < tiles.layout().size(); ++tile) {
      for_each_length(space_, *own.packet, 1, tiles, tile, own.limits,
                      [&](std::size_t /*lane*/, float length, std::size_t place) {
                        take(tile * kTileRows + place, length);
                      });
    }
  }

  const Tiles& children_of(std::uint32_t node) {
    if (!links_[node].children) links_[node].children = pack_points(nodes_[node].children);
    return *links_[node].children;
  }

  [[nodiscard]] std::vector<Row> points_of(std::span<const std::uint32_t> nodes) const {
    std::vector<Row> points(nodes.size());
    std::ranges::transform(nodes, points.begin(), [&](std::uint32_t node) { return nodes_[node].point; });
    return points;
  }

  [[nodiscard]] std::unique_ptr<Tiles> pack_points(std::span<const std::uint32_t> nodes) const {
    return space_.pack(TileLayout(points_of(nodes)));
  }

  [[nodiscard]] std::vector<std::uint32_t> path_up_from(std::uint32_t node) const {
    std::vector<std::uint32_t> path;
    for (; node != kNone; node = links_[node].parent) path.push_back(node);
    return path;
  }

  void take_in(std::uint32_t ancestor, std::uint32_t node, float length) {
    const Link& below = links_[node];
    Link& link = links_[ancestor];
    link.radius = std::max(link.radius, length + below.radius);
    link.reach = std::max(link.reach, length + std::max(below.cover, below.reach));
  }

  void tell_parent(std::uint32_t node) {
    if (const std::uint32_t parent = links_[node].parent; parent != kNone)
      links_[parent].widest_child = std::max(links_[parent].widest_child, links_[node].radius);
  }

  // Every node meets each of its ancestors, before it has a radius of its own, so the radii are the true
  // ones.
  void measure_links() {
    Packet& packet = *probe().packet;
    PerLane<float> no_limits;
    no_limits.fill(kNoLimit);
    for (std::uint32_t node = 0; node < nodes_.size(); ++node)
      links_[node].cover = tree_.radius_at(nodes_[node].top);
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const std::vector<std::uint32_t>& children = nodes_[node].children;
      if (children.empty()) continue;
      for (const std::uint32_t child : children) links_[child].parent = node;
      const std::vector<std::uint32_t> path = path_up_from(node);
      const Tiles& tiles = children_of(node);
      for (std::size_t first = 0; first < path.size(); first += kLanes) {
        const auto some = std::span(path).subspan(first, std::min(kLanes, path.size() - first));
        packet.load(space_.points(), points_of(some), Role::kStored);
        for (std::size_t tile = 0; tile < tiles.layout().size(); ++tile) {
          for_each_length(space_, packet, packet.lanes(), tiles, tile, no_limits,
                          [&](std::size_t lane, float length, std::size_t place) {
                            take_in(some[lane], children[tile * kTileRows + place], length);
                          });
        }
      }
    }
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) tell_parent(node);
  }

  // The nearest node above a level that covers the row. There is none only if lengths overflow. With
  // `care` below 1, subtrees count as that much smaller than they are, and the node is only a near one.
  Cover find_cover(Row row, int above = INT_MIN, float care = 1) {
    const float margin = space_.scale().gain * space_.scale().gain;
    std::vector<Cover>& pending = probe().pending;
    Cover best;
    const auto may_hold_better = [&](const Link& link, float length) {
      return length <= std::min(link.reach, care * link.radius + best.length) * margin;
    };
    const auto meet = [&](std::uint32_t node, float length) {
      const bool better = length < best.length && length <= links_[node].cover;
      if ((!better && !may_hold_better(links_[node], length)) || nodes_[node].top <= above) return;
      if (better) best = {node, length};
      if (!nodes_[node].children.empty()) pending.push_back({node, length});
    };
    load(row);
    measure(*root_tile_, kNoLimit, [&](std::size_t /*place*/, float length) { meet(root_, length); });
    while (!pending.empty()) {
      const Cover next = pending.back();
      pending.pop_back();
      if (!may_hold_better(links_[next.node], next.length)) continue;
      const std::vector<std::uint32_t>& children = nodes_[next.node].children;
      const std::size_t first = pending.size();
      measure(children_of(next.node), (best.length + care * links_[next.node].widest_child) * margin,
              [&](std::size_t place, float length) { meet(children[place], length); });
      std::ranges::sort(std::span(pending).subspan(first), std::greater(), &Cover::length);
    }
    return best;
  }

  void set_top(std::uint32_t node, int top) {
    nodes_[node].top = top;
    links_[node].cover = tree_.radius_at(top);
  }

  std::uint32_t add_node(Row row) {
    nodes_.push_back({row, INT_MIN});
    links_.emplace_back();
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }

  // The node's point is loaded.
  void attach(std::uint32_t node, Cover parent) {
    if (parent.length > 0) set_top(node, std::max(nodes_[node].top, tree_.level_below(parent.length)));
    std::vector<std::uint32_t>& siblings = nodes_[parent.node].children;
    const auto top_of = [&](std::uint32_t other) { return nodes_[other].top; };
    siblings.insert(std::ranges::upper_bound(siblings, top_of(node), std::greater(), top_of), node);
    links_[parent.node].children.reset();
    links_[node].parent = parent.node;
    const std::vector<std::uint32_t> path = path_up_from(parent.node);
    measure(*pack_points(path), kNoLimit,
            [&](std::size_t place, float length) { take_in(path[place], node, length); });
    tell_parent(node);
    for (const std::uint32_t ancestor : path) tell_parent(ancestor);
  }

  // The highest orphan is alone on every level above its own.
  void replace_root(std::vector<std::uint32_t>& orphans) {
    if (orphans.empty()) {
      root_ = add_node(homeless_.back());
      homeless_.pop_back();
    } else {
      root_ = orphans.back();
      orphans.pop_back();
    }
    set_top(root_, CoverTree::kRootTop);
  }

  void adopt(std::uint32_t orphan) {
    const Cover parent = find_cover(nodes_[orphan].point, nodes_[orphan].top);
    if (parent.node != kNone) return attach(orphan, parent);
    for (std::vector<std::uint32_t> stack{orphan}; !stack.empty();) {
      const CoverTree::Node& node = nodes_[stack.back()];
      stack.pop_back();
      homeless_.push_back(node.point);
      homeless_.insert(homeless_.end(), node.bucket.begin(), node.bucket.end());
      stack.insert(stack.end(), node.children.begin(), node.children.end());
    }
  }

  // As in construction, a bucket takes the rows that are left below the node's last child.
  [[nodiscard]] bool fits_bucket(Cover cover) const {
    if (cover.node == kNone) return false;
    const std::vector<std::uint32_t>& children = nodes_[cover.node].children;
    return children.empty() || cover.length <= links_[children.back()].cover;
  }

  // Only a new node needs the very nearest cover. Most rows find a bucket in a far quicker search, which
  // changes nothing once all children are packed, and so runs on all threads.
  void insert_homeless() {
    if (homeless_.empty()) return;
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      if (!nodes_[node].children.empty()) children_of(node);
    }
    std::vector<Cover> near(homeless_.size());
    parallel_ranges(near.size(), kLanes, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) near[i] = find_cover(homeless_[i], INT_MIN, kCareForBuckets);
    });
    for (std::size_t i = 0; i < near.size(); ++i) insert(homeless_[i], near[i]);
  }

  void insert(Row row, Cover parent) {
    if (!fits_bucket(parent)) parent = find_cover(row);
    if (parent.node == kNone) return nodes_[root_].bucket.push_back(row);
    if (!fits_bucket(parent)) return attach(add_node(row), parent);
    nodes_[parent.node].bucket.push_back(row);
    if (nodes_[parent.node].bucket.size() >= bucket_size_) crowded_.push_back(parent.node);
  }

  // Makes nodes of a bucket's furthest rows, each taking the rows nearer to it, until the rest fit.
  void thin_out(std::uint32_t node) {
    const std::vector<Row> rows = std::exchange(nodes_[node].bucket, {});
    std::vector<BucketRow> movable;
    load(nodes_[node].point);
    measure(*space_.pack(TileLayout(rows)), kNoLimit, [&](std::size_t place, float length) {
      const bool stays = length == 0 || length == kNoLimit;
      stays ? nodes_[node].bucket.push_back(rows[place]) : movable.push_back({rows[place], length});
    });
    std::ranges::stable_sort(movable, {}, &BucketRow::length);
    while (movable.size() >= bucket_size_) {
      const Row furthest = movable.back().row;
      movable.pop_back();
      const Cover parent = find_cover(furthest);
      if (parent.node == kNone || parent.length == 0) {
        nodes_[parent.node == kNone ? node : parent.node].bucket.push_back(furthest);
      } else {
        attach(add_node(furthest), parent);
        take_nearer(static_cast<std::uint32_t>(nodes_.size() - 1), movable);
      }
    }
    for (const BucketRow& kept : movable) nodes_[node].bucket.push_back(kept.row);
  }

  // The node's point is loaded.
  void take_nearer(std::uint32_t node, std::vector<BucketRow>& others) {
    if (others.empty()) return;
    std::vector<Row> rows(others.size());
    std::ranges::transform(others, rows.begin(), &BucketRow::row);
    measure(*space_.pack(TileLayout(rows)), others.back().length, [&](std::size_t place, float length) {
      if (length < others[place].length)
        nodes_[node].bucket.push_back(std::exchange(others[place].row, EarlierIndex::kRemoved));
    });
    std::erase_if(others, [](const BucketRow& other) { return other.row == EarlierIndex::kRemoved; });
    if (nodes_[node].bucket.size() >= bucket_size_) crowded_.push_back(node);
  }

  // Drops the removed nodes, and puts parents before their children again.
  void renumber() {
    std::vector<CoverTree::Node> kept;
    kept.reserve(nodes_.size());
    kept.push_back(std::move(nodes_[root_]));
    for (std::size_t next = 0; next < kept.size(); ++next) {
      for (std::uint32_t& child : kept[next].children) {
        kept.push_back(std::move(nodes_[child]));
        child = static_cast<std::uint32_t>(kept.size() - 1);
      }
    }
    nodes_ = std::move(kept);
  }

  CoverTree& tree_;
  std::vector<CoverTree::Node>& nodes_;
  const Space& space_;
  std::size_t bucket_size_;
  std::vector<Link> links_;  // One for each node.
  std::vector<Probe> probes_;
  std::uint32_t root_ = 0;
  std::unique_ptr<Tiles> root_tile_;
  std::vector<Row> homeless_;
  std::vector<std::uint32_t> crowded_;
};

}  // namespace

void revise_cover_tree(CoverTree& tree, const Space& space, std::span<const Row> new_rows,
                       std::span<const Row> added, std::size_t bucket_size) {
  Revision(tree, space, bucket_size).run(new_rows, added);
}

}  // namespace rankcover
