// Turning a cover tree into a tree of balls for searching: several levels become one wide node, which one
// tile of centres decides, and small subtrees become leaves.
#include <algorithm>

#include "src/index/ball_regions.h"
#include "src/index/cover/cover_tree.h"
#include "src/index/index_entry.h"
#include "src/index/state_only.h"

namespace rankcover {
namespace {

constexpr double kDefaultBase = 1.3;
constexpr std::size_t kWantedChildren = 12;
// Smaller parts share a leaf, since a tile is padded to whole vectors.
constexpr std::size_t kSmallestLeaf = 16;

// A node from some level down: its point, its bucket and its children from `first_child` on. Or else a leaf.
struct Part {
  std::uint32_t node = 0;
  std::size_t first_child = 0;
  std::size_t size = 0;
  std::vector<Row> leaf{};
};

class Freezer {
 public:
  explicit Freezer(const CoverTree& tree) : tree_(tree), sizes_(tree.nodes.size()) {
    for (std::size_t node = sizes_.size(); node-- > 0;) sizes_[node] = size_from(node, 0);
    std::vector<Part> whole;
    add_part(0, 0, whole);
    emit(whole);
  }

  std::vector<std::uint32_t> children;
  TileLayout leaves;

 private:
  [[nodiscard]] std::size_t size_from(std::size_t node, std::size_t first_child) const {
    std::size_t size = 1 + tree_.nodes[node].bucket.size();
    for (const std::uint32_t child : std::span(tree_.nodes[node].children).subspan(first_child))
      size += sizes_[child];
    return size;
  }

  void collect(std::uint32_t index, std::size_t first_child, std::vector<Row>& rows) const {
    const CoverTree::Node& node = tree_.nodes[index];
    rows.push_back(node.point);
    rows.insert(rows.end(), node.bucket.begin(), node.bucket.end());
    for (const std::uint32_t child : std::span(node.children).subspan(first_child)) collect(child, 0, rows);
  }

  void add_part(std::uint32_t node, std::size_t first_child, std::vector<Part>& parts) const {
    const std::size_t size = size_from(node, first_child);
    if (size > kTileRows && first_child < tree_.nodes[node].children.size())
      return parts.push_back({node, first_child, size});
    std::vector<Row> rows;
    collect(node, first_child, rows);
    for (std::size_t first = 0; first < size; first += kTileRows) {
      parts.push_back({.leaf = {rows.data() + first, rows.data() + std::min(size, first + kTileRows)}});
    }
  }

  // Opens the largest part by one level at a time.
  [[nodiscard]] std::vector<Part> open(const Part& whole) const {
    std::vector<Part> parts{whole};
    while (parts.size() < kWantedChildren) {
      const auto largest = std::ranges::max_element(parts, {}, &Part::size);
      if (largest->size == 0) break;
      const Part part = *largest;
      parts.erase(largest);
      const std::vector<std::uint32_t>& below = tree_.nodes[part.node].children;
      std::size_t next = part.first_child;
      for (const int top = tree_.nodes[below[next]].top;
           next < below.size() && tree_.nodes[below[next]].top == top; ++next) {
        add_part(below[next], 0, parts);
      }
      add_part(part.node, next, parts);
    }
    return share_small_leaves(std::move(parts));
  }

  static std::vector<Part> share_small_leaves(std::vector<Part> parts) {
    std::vector<Part> kept;
    std::optional<std::size_t> shared;
    for (Part& part : parts) {
      const bool small = !part.leaf.empty() && part.leaf.size() < kSmallestLeaf;
      if (small && shared && kept[*shared].leaf.size() + part.leaf.size() <= kTileRows) {
        kept[*shared].leaf.insert(kept[*shared].leaf.end(), part.leaf.begin(), part.leaf.end());
        continue;
      }
      if (small) shared = kept.size();
      kept.push_back(std::move(part));
    }
    return kept;
  }

  // Emits one node that holds the parts.
  void emit(std::span<const Part> parts) {
    if (parts.size() > 1) {
      const std::size_t each = (parts.size() + kTileRows - 1) / kTileRows;
      children.push_back(static_cast<std::uint32_t>((parts.size() + each - 1) / each));
      for (std::size_t first = 0; first < parts.size(); first += each)
        emit(parts.subspan(first, std::min(each, parts.size() - first)));
    } else if (parts.front().leaf.empty()) {
      emit(open(parts.front()));
    } else {
      children.push_back(0);
      leaves.add(parts.front().leaf);
    }
  }

  const CoverTree& tree_;
  std::vector<std::size_t> sizes_;
};

CoverTree make_cover_tree(const Space& space, const Blueprint& blueprint) {
  const EarlierIndex* earlier = blueprint.earlier;
  if (earlier == nullptr)
    return construct_cover_tree(space, blueprint.spec.number("base").value_or(kDefaultBase), kTileRows);
  CoverTree tree = cover_tree_from(earlier->state, space);
  if (!earlier->unchanged()) revise_cover_tree(tree, space, earlier->new_rows, earlier->added, kTileRows);
  return tree;
}

std::unique_ptr<Index> build_cover_tree(const Space& space, const Blueprint& blueprint) {
  const CoverTree tree = make_cover_tree(space, blueprint);
  if (blueprint.purpose == Purpose::kSaving) return std::make_unique<StateOnly>(state_of(tree, space));
  return freeze_cover_tree(space, tree, state_of(tree, space));
}

}  // namespace

std::unique_ptr<Index> freeze_cover_tree(const Space& space, const CoverTree& tree, IndexState state) {
  Freezer frozen(tree);
  TreeShape shape(frozen.children);
  std::unique_ptr<Tiles> leaves = space.pack(std::move(frozen.leaves));
  BallRegions regions(space, shape, *leaves, balls_around({}, space, shape, *leaves),
                      BallRegions::Boxes::kYes);
  return std::make_unique<FrozenTree<BallRegions>>(std::move(shape), std::move(regions), std::move(leaves),
                                                   std::move(state));
}

IndexEntry cover_index() {
  return {.name = "cover",
          .build = build_cover_tree,
          .needs = kNeedsTriangleInequality,
          .parameters = {{"base", 1.1, 16}}};
}

}  // namespace rankcover
