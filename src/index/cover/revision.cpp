// Insertion and deletion.
//
// Both rest on one search: for the nearest node that covers a row, that is, whose top level's radius reaches
// it. Placing the row just below that length keeps it separated, since any node too near it on a level that
// they share would cover it and be nearer.
#include <algorithm>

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
        packet_(space.make_packet()),
        links_(nodes_.size()) {}

  void run(std::span<const Row> new_rows, std::span<const Row> added) {
    homeless_.assign(added.begin(), added.end());
    std::vector<std::uint32_t> orphans = remove(new_rows);
    if (!orphans.empty() || !homeless_.empty()) measure_links();
    // An orphan that must rise has then met every node that is higher than it was.
    std::ranges::stable_sort(orphans, {}, [&](std::uint32_t node) { return nodes_[node].top; });
    if (nodes_[root_].point == EarlierIndex::kRemoved) replace_root(orphans);
    root_tile_ = space_.pack(TileLayout({&nodes_[root_].point, 1}));
    for (; !orphans.empty(); orphans.pop_back()) adopt(orphans.back());
    for (const Row row : homeless_) insert(row);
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

  struct Link {
    std::uint32_t parent = kNone;
    float length = 0;                   // To the parent.
    float radius = 0;                   // At least the length to every node below.
    float cover = 0;                    // The radius of its top level.
    std::unique_ptr<Tiles> children{};  // Packed when first needed.
  };
  struct Cover {
    std::uint32_t node = kNone;
    float length = kNoLimit;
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

  void load(Row row) { packet_->load(space_.points(), {&row, 1}, Role::kStored); }

  // Calls `take(place, length)` for the tiles' rows that are within `reach` of the loaded row.
  template <class Take>
  void measure(const Tiles& tiles, float reach, const Take& take) {
    limits_[0] = space_.scale().limit(reach, 0);
    for (std::size_t tile = 0; tile < tiles.layout().size(); ++tile) {
      for_each_length(space_, *packet_, 1, tiles, tile, limits_,
                      [&](std::size_t /*lane*/, float length, std::size_t place) {
                        take(tile * kTileRows + place, length);
                      });
    }
  }

  template <class Take>
  void measure_children(std::uint32_t node, float reach, const Take& take) {
    const std::vector<std::uint32_t>& children = nodes_[node].children;
    if (!links_[node].children) {
      std::vector<Row> points(children.size());
      std::ranges::transform(children, points.begin(),
                             [&](std::uint32_t child) { return nodes_[child].point; });
      links_[node].children = space_.pack(TileLayout(points));
    }
    measure(*links_[node].children, reach,
            [&](std::size_t place, float length) { take(children[place], length); });
  }

  void measure_links() {
    for (auto node = static_cast<std::uint32_t>(nodes_.size()); node-- > 0;) {
      links_[node].cover = tree_.radius_at(nodes_[node].top);
      if (nodes_[node].children.empty()) continue;
      load(nodes_[node].point);
      measure_children(node, kNoLimit, [&](std::uint32_t child, float length) {
        links_[child].parent = node;
        links_[child].length = length;
        links_[node].radius = std::max(links_[node].radius, length + links_[child].radius);
      });
    }
  }

  // The nearest node above a level that covers the row. There is none only if lengths overflow.
  Cover find_cover(Row row, int above = INT_MIN) {
    const float margin = space_.scale().gain * space_.scale().gain;
    Cover best;
    const auto meet = [&](std::uint32_t node, float length) {
      if (nodes_[node].top <= above) return;
      if (length < best.length && length <= links_[node].cover) best = {node, length};
      if (!nodes_[node].children.empty()) pending_.push_back({node, length});
    };
    load(row);
    measure(*root_tile_, kNoLimit, [&](std::size_t /*place*/, float length) { meet(root_, length); });
    while (!pending_.empty()) {
      const auto [node, length] = pending_.back();
      pending_.pop_back();
      const std::uint32_t highest = nodes_[node].children.front();
      const float reach = (std::min(best.length, links_[highest].cover) + links_[node].radius) * margin;
      if (nodes_[highest].top <= above || length > reach) continue;
      const std::size_t first = pending_.size();
      measure_children(node, reach, meet);
      std::ranges::sort(std::span(pending_).subspan(first), std::greater(), &Cover::length);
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

  void attach(std::uint32_t node, Cover parent) {
    if (parent.length > 0) set_top(node, std::max(nodes_[node].top, tree_.level_below(parent.length)));
    std::vector<std::uint32_t>& siblings = nodes_[parent.node].children;
    const auto top_of = [&](std::uint32_t other) { return nodes_[other].top; };
    siblings.insert(std::ranges::upper_bound(siblings, top_of(node), std::greater(), top_of), node);
    links_[parent.node].children.reset();
    links_[node].parent = parent.node;
    links_[node].length = parent.length;
    for (; node != root_; node = links_[node].parent) {
      float& radius = links_[links_[node].parent].radius;
      radius = std::max(radius, links_[node].length + links_[node].radius);
    }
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
  void insert(Row row) {
    const Cover parent = find_cover(row);
    if (parent.node == kNone) return nodes_[root_].bucket.push_back(row);
    CoverTree::Node& node = nodes_[parent.node];
    if (!node.children.empty() && parent.length > links_[node.children.back()].cover)
      return attach(add_node(row), parent);
    node.bucket.push_back(row);
    if (node.bucket.size() >= bucket_size_) crowded_.push_back(parent.node);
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
  std::unique_ptr<Packet> packet_;
  std::vector<Link> links_;  // One for each node.
  std::uint32_t root_ = 0;
  std::unique_ptr<Tiles> root_tile_;
  std::vector<Row> homeless_;
  std::vector<std::uint32_t> crowded_;
  std::vector<Cover> pending_;
  PerLane<float> limits_{};
};

}  // namespace

void revise_cover_tree(CoverTree& tree, const Space& space, std::span<const Row> new_rows,
                       std::span<const Row> added, std::size_t bucket_size) {
  Revision(tree, space, bucket_size).run(new_rows, added);
}

}  // namespace rankcover
