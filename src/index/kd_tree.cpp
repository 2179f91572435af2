// A k-d tree over the space's chart, with a tight box for each node.
#include <algorithm>

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/columns.h"
#include "src/index/box_regions.h"
#include "src/index/builders.h"

namespace rankcover {
namespace {

// Midpoint cuts can peel off a few rows at a time; below this depth, medians end that.
constexpr std::size_t kDeepestMidpoint = 48;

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

  std::vector<std::uint32_t> children;
  std::vector<std::size_t> sizes;
  std::vector<BoxRegions::Split> splits;
  std::vector<float> boxes;
  std::vector<Gap> gaps;

  void append(const Nodes& other, std::size_t begin, std::size_t end) {
    const auto copy = [&](auto& to, const auto& from) {
      const std::size_t each = from.size() / std::max<std::size_t>(1, other.children.size());
      to.insert(to.end(), from.data() + begin * each, from.data() + end * each);
    };
    copy(children, other.children);
    copy(sizes, other.sizes);
    copy(splits, other.splits);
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
      all.append(parts[i], 0, parts[i].children.size());
    }
    all.append(top, copied, top.children.size());
    return all;
  }

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }

 private:
  void grow(Piece piece, std::size_t grain, Nodes& nodes) {
    const std::size_t size = piece.end - piece.begin;
    if (size <= grain) return nodes.gaps.push_back({nodes.children.size(), piece});
    const ColumnRange range{&lead_[piece.begin], stride_, axes_, &rows_[piece.begin], size};
    nodes.boxes.resize(nodes.boxes.size() + 2 * axes_);
    float* box = &nodes.boxes[nodes.boxes.size() - 2 * axes_];
    measure_box(range, box);
    nodes.sizes.push_back(size);
    nodes.children.push_back(size <= kTileRows ? 0 : 2);
    if (size <= kTileRows) return nodes.splits.push_back({});

    const std::size_t half = round_up(size, kTileRows) / kTileRows / 2 * kTileRows;
    BoxRegions::Split split = midpoint_split(box);
    if (full_tiles_ || piece.depth > kDeepestMidpoint)
      split = counted_split(range, half, box).value_or(split);
    std::size_t low = split_columns(range, split.axis, split.cut);
    if (low == size) low = half;  // The rows are all at one place in the chart.
    nodes.splits.push_back(split);
    grow({piece.begin, piece.begin + low, piece.depth + 1}, grain, nodes);
    grow({piece.begin + low, piece.end, piece.depth + 1}, grain, nodes);
  }

  [[nodiscard]] BoxRegions::Split midpoint_split(const float* box) const {
    const auto half_width = [&](std::size_t axis) { return box[2 * axis + 1] / 2 - box[2 * axis] / 2; };
    std::size_t widest = 0;
    for (std::size_t axis = 1; axis < axes_; ++axis)
      widest = half_width(axis) > half_width(widest) ? axis : widest;
    const float low = box[2 * widest];
    const float middle = low + half_width(widest);
    return {static_cast<std::uint32_t>(widest), middle < box[2 * widest + 1] ? middle : low};
  }

  // Puts `count` rows, and any that tie with them, on the low side of the axis that varies most.
  [[nodiscard]] std::optional<BoxRegions::Split> counted_split(const ColumnRange& range, std::size_t count,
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
    return BoxRegions::Split{static_cast<std::uint32_t>(best), values[count - 1]};
  }

  std::size_t axes_;
  bool full_tiles_;
  Buffer<Row> rows_;
  std::size_t stride_;  // Off a power of two, so that columns do not share cache sets.
  Buffer<float> lead_;
};

class KdTree final : public RegionTree<BoxRegions> {
 public:
  using RegionTree::RegionTree;

  IndexState state() const override {
    std::vector<std::uint8_t> leaf_sizes;  // In preorder, with 0 for an inner node.
    Buffer<Row> rows;
    for (std::size_t node = 0; node < shape().size(); ++node) {
      const auto leaf = shape()[node].children == 0 ? groups()[shape()[node].first_tile] : std::span<Row>();
      leaf_sizes.push_back(static_cast<std::uint8_t>(leaf.size()));
      rows.insert(rows.end(), leaf.begin(), leaf.end());
    }
    IndexState state;
    state.put("leaf_sizes", leaf_sizes);
    state.put("rows", rows);
    return state;
  }
};

// The chart's axes may have changed places, so a cut is found again where the children's boxes lie apart.
BoxRegions::Split split_between(const float* first, const float* second, std::size_t axes) {
  const auto gap = [&](std::size_t axis) { return second[2 * axis] / 2 - first[2 * axis + 1] / 2; };
  std::size_t best = 0;
  for (std::size_t axis = 1; axis < axes; ++axis) best = gap(axis) > gap(best) ? axis : best;
  return {static_cast<std::uint32_t>(best), first[2 * best + 1] + gap(best)};
}

std::unique_ptr<Index> restore_kd_tree(const Space& space, const IndexState& state) {
  std::vector<std::uint32_t> children;
  TileLayout leaves;
  std::span<const Row> rows = state.get<Row>("rows");
  const auto leaf_sizes = state.get<std::uint8_t>("leaf_sizes");
  leaves.reserve(rows.size() + leaf_sizes.size() * kVector / 2 + kVector);
  for (const std::size_t size : leaf_sizes) {
    children.push_back(size == 0 ? 2 : 0);
    leaves.add(rows.first(size));
    rows = rows.subspan(size);
  }
  TreeShape shape(children);
  const Axes& axes = space.chart()->axes();
  BoxRegions regions{&axes, measure_boxes(space, shape, leaves),
                     std::vector<BoxRegions::Split>(shape.size())};
  const auto box = [&](std::size_t node) { return &regions.boxes[node * 2 * axes.count]; };
  for (std::size_t node = 0; node < shape.size(); ++node) {
    if (children[node] != 0)
      regions.splits[node] = split_between(box(node + 1), box(shape[node + 1].end), axes.count);
  }
  return std::make_unique<KdTree>(std::move(shape), std::move(regions), space.pack(std::move(leaves)));
}

}  // namespace

// After any change, a new tree costs little more than mending the old one, and is better.
std::unique_ptr<Index> build_kd_tree(const Space& space, const Blueprint& blueprint) {
  const EarlierIndex* earlier = blueprint.earlier;
  if (earlier != nullptr && earlier->same_chart && earlier->unchanged())
    return restore_kd_tree(space, earlier->state);
  const std::size_t size = space.points().size();
  Nodes nodes;
  TileLayout leaves;
  {
    KdBuilder builder(space);
    nodes = builder.build({0, size, 0}, size / (2 * thread_count()));
    leaves.reserve(size + nodes.children.size() * kVector / 2 + kVector);
    for (std::size_t node = 0, first = 0; node < nodes.children.size(); ++node) {
      if (nodes.children[node] != 0) continue;
      leaves.add(builder.rows().subspan(first, nodes.sizes[node]));
      first += nodes.sizes[node];
    }
  }
  BoxRegions regions{&space.chart()->axes(), std::move(nodes.boxes), std::move(nodes.splits)};
  return std::make_unique<KdTree>(TreeShape(nodes.children), std::move(regions),
                                  space.pack(std::move(leaves)));
}

}  // namespace rankcover
