// A k-d tree over the space's chart, with a tight box for each node. Several levels are searched as one.
#include <algorithm>

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/columns.h"
#include "src/index/box_regions.h"
#include "src/index/index_entry.h"

namespace rankcover {
namespace {

// Midpoint cuts can peel off a few rows at a time; below this depth, medians end that.
constexpr std::size_t kDeepestMidpoint = 48;

struct Cut {
  std::size_t axis;
  float value;
};

struct Piece {
  std::size_t begin;
  std::size_t end;
  std::size_t depth;
};

// Consecutive nodes of the preorder. Subtrees that are left for later are gaps in it.
struct Nodes {
  struct Gap {
    std::size_t before_node;
    Piece piece;
  };

  std::vector<std::uint8_t> leaf_sizes;  // 0 for an inner node.
  std::vector<float> boxes;
  std::vector<Gap> gaps;

  void append(const Nodes& other, std::size_t begin, std::size_t end) {
    const auto copy = [&](auto& to, const auto& from) {
      const std::size_t each = from.size() / std::max<std::size_t>(1, other.leaf_sizes.size());
      to.insert(to.end(), from.data() + begin * each, from.data() + end * each);
    };
    copy(leaf_sizes, other.leaf_sizes);
    copy(boxes, other.boxes);
  }
};

class KdBuilder {
 public:
  explicit KdBuilder(const Space& space)
      : axes_(space.chart()->axes().count),
        // Where boxes see little of the data they prune little, and full tiles matter more than tight boxes.
        full_tiles_(space.chart()->share() < 0.9),
        rows_(all_rows(space.points().size())),
        stride_(round_up(rows_.size(), 1024) + kVector),
        lead_(axes_ * stride_) {
    parallel_ranges(rows_.size(), 64 * kLanes, [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin; first < end; first += kLanes) {
        space.locate({&rows_[first], std::min(kLanes, end - first)}, &lead_[first], stride_, nullptr);
      }
    });
  }

  // Splits the piece until its parts hold at most `grain` rows, then builds those on all threads.
  Nodes build(Piece piece, std::size_t grain) {
    Nodes top;
    grow(piece, grain, top);
    std::vector<Nodes> parts(top.gaps.size());
    parallel_for(parts.size(), [&](std::size_t i) { grow(top.gaps[i].piece, 0, parts[i]); });
    Nodes all;
    std::size_t copied = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      all.append(top, std::exchange(copied, top.gaps[i].before_node), top.gaps[i].before_node);
      all.append(parts[i], 0, parts[i].leaf_sizes.size());
    }
    all.append(top, copied, top.leaf_sizes.size());
    return all;
  }

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }

 private:
  void grow(Piece piece, std::size_t grain, Nodes& nodes) {
    const std::size_t size = piece.end - piece.begin;
    if (size <= grain) return nodes.gaps.push_back({nodes.leaf_sizes.size(), piece});
    const ColumnRange range{&lead_[piece.begin], stride_, axes_, &rows_[piece.begin], size};
    nodes.boxes.resize(nodes.boxes.size() + 2 * axes_);
    float* box = &nodes.boxes[nodes.boxes.size() - 2 * axes_];
    measure_box(range, box);
    nodes.leaf_sizes.push_back(static_cast<std::uint8_t>(size <= kTileRows ? size : 0));
    if (size <= kTileRows) return;

    const std::size_t half = round_up(size, kTileRows) / kTileRows / 2 * kTileRows;
    Cut split = midpoint_split(box);
    if (full_tiles_ || piece.depth > kDeepestMidpoint)
      split = counted_split(range, half, box).value_or(split);
    std::size_t low = split_columns(range, split.axis, split.value);
    if (low == size) low = half;  // The rows are all at one place in the chart.
    grow({piece.begin, piece.begin + low, piece.depth + 1}, grain, nodes);
    grow({piece.begin + low, piece.end, piece.depth + 1}, grain, nodes);
  }

  [[nodiscard]] Cut midpoint_split(const float* box) const {
    const auto half_width = [&](std::size_t axis) { return box[2 * axis + 1] / 2 - box[2 * axis] / 2; };
    std::size_t widest = 0;
    for (std::size_t axis = 1; axis < axes_; ++axis)
      widest = half_width(axis) > half_width(widest) ? axis : widest;
    const float low = box[2 * widest];
    const float middle = low + half_width(widest);
    return {widest, middle < box[2 * widest + 1] ? middle : low};
  }

  // Puts `count` rows, and any that tie with them, on the low side of the axis that varies most.
  [[nodiscard]] std::optional<Cut> counted_split(const ColumnRange& range, std::size_t count,
                                                 const float* box) const {
    const std::size_t step = 1 + range.size / 128;
    std::size_t best = 0;
    float most_varied = -1;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const float* values = range.values + axis * stride_;
      float sum = 0;
      float squares = 0;
      float seen = 0;
      for (std::size_t i = 0; i < range.size; i += step, ++seen) {
        sum += values[i] - values[0];
        squares += (values[i] - values[0]) * (values[i] - values[0]);
      }
      if (const float varied = squares - sum * sum / seen; varied > most_varied) {
        most_varied = varied;
        best = axis;
      }
    }
    std::vector<float> values(range.values + best * stride_, range.values + best * stride_ + range.size);
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(count - 1));
    if (values[count - 1] == box[2 * best + 1]) return std::nullopt;
    return Cut{best, values[count - 1]};
  }

  std::size_t axes_;
  bool full_tiles_;
  Buffer<Row> rows_;
  std::size_t stride_;  // Off a power of two, so that columns do not share cache sets.
  Buffer<float> lead_;
};

class KdTree final : public RegionTree<BoxRegions> {
 public:
  KdTree(TreeShape shape, BoxRegions regions, std::unique_ptr<Tiles> leaves,
         std::vector<std::uint8_t> leaf_sizes)
      : RegionTree(std::move(shape), std::move(regions), std::move(leaves)),
        leaf_sizes_(std::move(leaf_sizes)) {}

  IndexState state() const override {
    Buffer<Row> rows;
    for (std::size_t leaf = 0; leaf < groups().size(); ++leaf)
      rows.insert(rows.end(), groups()[leaf].begin(), groups()[leaf].end());
    IndexState state;
    state.put("leaf_sizes", leaf_sizes_);
    state.put("rows", rows);
    return state;
  }

 private:
  std::vector<std::uint8_t> leaf_sizes_;
};

TileLayout lay_out_leaves(std::span<const std::uint8_t> leaf_sizes, std::span<const Row> rows) {
  TileLayout leaves;
  leaves.reserve(rows.size() + leaf_sizes.size() * kVector / 2 + kVector);
  for (const std::size_t size : leaf_sizes) {
    leaves.add(rows.first(size));
    rows = rows.subspan(size);
  }
  return leaves;
}

// `leaf_sizes` is the binary tree in preorder, with 0 for an inner node. Without `boxes`, they are measured.
std::unique_ptr<Index> freeze_kd_tree(const Space& space, std::vector<std::uint8_t> leaf_sizes,
                                      TileLayout leaves, std::vector<float> boxes) {
  std::vector<std::uint32_t> children(leaf_sizes.size());
  std::ranges::transform(leaf_sizes, children.begin(), [](std::uint8_t size) { return size == 0 ? 2 : 0; });
  const TreeShape binary(children);
  if (boxes.empty()) boxes = measure_boxes(space, binary, leaves);
  TreeShape shape = merge_binary_levels(binary, kBlockBoxes, boxes);
  BoxRegions regions(space.chart()->axes(), shape, boxes);
  return std::make_unique<KdTree>(std::move(shape), std::move(regions), space.pack(std::move(leaves)),
                                  std::move(leaf_sizes));
}

// After any change, a new tree costs little more than mending the old one, and is better.
std::unique_ptr<Index> build_kd_tree(const Space& space, const Blueprint& blueprint) {
  const EarlierIndex* earlier = blueprint.earlier;
  if (earlier != nullptr && earlier->same_chart && earlier->unchanged()) {
    const auto sizes = earlier->state.get<std::uint8_t>("leaf_sizes");
    return freeze_kd_tree(space, {sizes.begin(), sizes.end()},
                          lay_out_leaves(sizes, earlier->state.get<Row>("rows")), {});
  }
  const std::size_t size = space.points().size();
  Nodes nodes;
  TileLayout leaves;
  {
    KdBuilder builder(space);
    nodes = builder.build({0, size, 0}, size / (2 * thread_count()));
    leaves = lay_out_leaves(nodes.leaf_sizes, builder.rows());
  }
  return freeze_kd_tree(space, std::move(nodes.leaf_sizes), std::move(leaves), std::move(nodes.boxes));
}

}  // namespace

IndexEntry kd_index() { return {.name = "kd", .build = build_kd_tree, .needs = kNeedsCoordinates}; }

}  // namespace rankcover
