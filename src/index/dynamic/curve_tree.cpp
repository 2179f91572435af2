// A B-tree on the rows' positions along the Z-order or the Hilbert curve. A node is an interval of the curve,
// which a search sees as the union of the boxes below it.
#include "src/core/parallel.h"
#include "src/index/dynamic/coordinates.h"
#include "src/index/dynamic/curves.h"
#include "src/index/dynamic/dynamic_entry.h"

namespace rankcover {
namespace {

using Curve = CellBlock (*)(const CellBlock&, std::size_t);

// A node's tag is the row whose key begins its interval.
class CurveTree final : public DynamicTree {
 public:
  CurveTree(const Space& space, const Blueprint& blueprint)
      : DynamicTree(blueprint.spec, 0, 0.5),
        coordinates_(space),
        words_(coordinates_.axes()),
        keys_(space.points().size() * words_) {
    const Curve curve = blueprint.spec.name() == "hilbert" ? hilbert_keys : z_order_keys;
    parallel_ranges(space.points().size(), kLanes, [&](std::size_t begin, std::size_t end) {
      CellBlock block{};
      for (auto row = static_cast<Row>(begin); row < end; ++row) {
        for (std::size_t axis = 0; axis < words_; ++axis)
          block[axis][row - begin] = coordinates_.step(row, axis);
      }
      block = curve(block, words_);
      for (std::size_t row = begin; row < end; ++row) {
        for (std::size_t word = 0; word < words_; ++word)
          keys_[row * words_ + word] = block[word][row - begin];
      }
    });
  }

  // Here a leaf's rows are in the curve's order, and its tag says where they part into two boxes, or is 0.
  [[nodiscard]] Outline outline() const override {
    Outline outline = DynamicTree::outline();
    Row* next = outline.rows.data();
    for (Outline::Node& node : outline.nodes) {
      const std::span<Row> rows(std::exchange(next, next + node.rows), node.rows);
      std::sort(rows.begin(), rows.end(), [&](Row a, Row b) { return precedes(a, b); });
      node.tag = rows.empty() ? 0 : find_leap(rows);
    }
    return outline;
  }

 private:
  // Rows in one cell go by their numbers.
  [[nodiscard]] bool precedes(Row first, Row second) const {
    for (std::size_t word = 0; word < words_; ++word) {
      const std::uint32_t a = keys_[first * words_ + word];
      const std::uint32_t b = keys_[second * words_ + word];
      if (a != b) return a < b;
    }
    return first < second;
  }

  NodeId route(NodeId node, Row row, const Region& /*region*/) override {
    const std::span<const NodeId> children = at(node).entries.ids();
    return *(std::partition_point(children.begin() + 1, children.end(),
                                  [&](NodeId child) { return !precedes(row, at(child).tag); }) -
             1);
  }

  void relieve(NodeId node) override {
    const std::span<const std::uint32_t> ids = at(node).entries.ids();
    Division halves{Places(ids.size()), ids.size() / 2};
    std::iota(halves.order.begin(), halves.order.end(), 0);
    if (at(node).level == 0) {
      std::nth_element(halves.order.data(), &halves.order[halves.cut], halves.order.data() + ids.size(),
                       [&](std::uint32_t a, std::uint32_t b) { return precedes(ids[a], ids[b]); });
    }
    const std::uint32_t median = ids[halves.order[halves.cut]];
    halves.tags = {at(node).tag, at(node).level == 0 ? median : at(median).tag};
    split(node, halves);
  }

  [[nodiscard]] double longest_side(std::span<const Row> rows) const {
    float longest = 0;
    for (std::size_t axis = 0; axis < words_; ++axis) {
      const auto along = [&](Row row) { return coordinates_[row][axis]; };
      const auto [low, high] = std::ranges::minmax(rows, {}, along);
      longest = std::max(longest, along(high) - along(low));
    }
    return longest;
  }

  // Where an interval leaves the largest cell of the grid, if one box around both parts would be far too
  // long.
  [[nodiscard]] std::uint32_t find_leap(std::span<const Row> rows) const {
    for (std::size_t word = 0; word < words_; ++word) {
      const auto digits = [&](Row row) { return keys_[row * words_ + word]; };
      const std::uint32_t bit = std::bit_floor(digits(rows.front()) ^ digits(rows.back()));
      if (bit == 0) continue;
      const auto cut = static_cast<std::uint32_t>(
          std::ranges::count_if(rows, [&](Row row) { return (digits(row) & bit) == 0; }));
      return longest_side(rows) > longest_side(rows.first(cut)) + longest_side(rows.subspan(cut)) ? cut : 0;
    }
    return 0;
  }

  Coordinates coordinates_;
  std::size_t words_;
  Buffer<std::uint32_t> keys_;
};

std::unique_ptr<Index> freeze_curve_tree(const Space& space, const Spec& /*spec*/, const Outline& outline) {
  Outline parted;
  parted.rows = outline.rows;
  for (const Outline::Node& node : outline.nodes) {
    if (node.tag == 0) {
      parted.nodes.push_back(node);
    } else {
      parted.nodes.insert(parted.nodes.end(), {{2, 0, 0}, {0, node.tag, 0}, {0, node.rows - node.tag, 0}});
    }
  }
  return freeze_flat_boxes(space, flatten(parted), outline.state());
}

}  // namespace

IndexEntry z_order_index() { return dynamic_entry<CurveTree>("zorder", Update::kRegrow, freeze_curve_tree); }

IndexEntry hilbert_index() { return dynamic_entry<CurveTree>("hilbert", Update::kRegrow, freeze_curve_tree); }

}  // namespace rankcover
