// The R+-tree of Sellis, Roussopoulos and Faloutsos. Siblings' boxes never meet. A node splits along a plane,
// which is forced down through any child that straddles it, so there is no least fill.
#include "src/index/dynamic/box_tree.h"
#include "src/index/dynamic/dynamic_entry.h"

namespace rankcover {
namespace {

class RPlusTree final : public BoxTree {
 public:
  RPlusTree(const Space& space, const Blueprint& blueprint) : BoxTree(space, blueprint.spec, 0) {}

 private:
  // What is at or below the value lies on the first side.
  struct Plane {
    std::size_t axis = 0;
    float value = 0;
    std::size_t cost = ~std::size_t{0};
  };

  // The box that holds the row, or else the nearest that can grow to it without meeting another, or else a
  // new one.
  NodeId route(NodeId node, std::uint32_t /*id*/, const Region& point) override {
    const Entries& children = at(node).entries;
    gaps_.assign(children.size(), 0);
    for (std::size_t end = 0; end < 2 * axes(); end += 2) {
      const float* lows = children.column(end);
      const float* highs = children.column(end + 1);
      for (std::size_t place = 0; place < gaps_.size(); ++place)
        gaps_[place] += std::abs(point[end] - std::min(std::max(point[end], lows[place]), highs[place]));
    }
    for (std::size_t tried = 0; tried < gaps_.size(); ++tried) {
      const std::size_t place = place_of_least(gaps_);
      if (gaps_[place] == 0 || overlap_growth(boxes(children), place, point.data()) == 0)
        return widen(node, place, point);
      gaps_[place] = kNoLimit;
    }
    return add_child(node, children.size(), at(node).level - 1, 0, point);
  }

  // Sweeps an axis for the plane with the smallest larger side and the fewest straddlers.
  [[nodiscard]] static Plane sweep(const Entries& entries, std::size_t axis) {
    const std::size_t count = entries.size();
    std::vector<float> lows(entries.column(2 * axis), entries.column(2 * axis) + count);
    std::vector<float> highs(entries.column(2 * axis + 1), entries.column(2 * axis + 1) + count);
    std::ranges::sort(lows);
    std::ranges::sort(highs);
    Plane best;
    for (std::size_t ended = 1, begun = 0; ended < count; ++ended) {
      const float value = highs[ended - 1];
      while (begun < count && lows[begun] <= value) ++begun;
      if (begun == count || highs[ended] == value) continue;
      const std::size_t cost = std::max(begun, count - ended) + 2 * (begun - ended);
      if (cost < best.cost) best = {axis, value, cost};
    }
    return best;
  }

  // Rows straddle nothing, so for a leaf the longest side is enough.
  void relieve(NodeId node) override {
    const Entries& entries = entries_of(node);
    const Region whole = bounds(entries);
    Region negated_sides;
    for (std::size_t axis = 0; axis < axes(); ++axis)
      negated_sides[axis] = whole[2 * axis] - whole[2 * axis + 1];
    Plane best;
    for (const std::size_t axis : places_by(negated_sides.data(), axes())) {
      if (const Plane plane = sweep(entries, axis); plane.cost < best.cost) best = plane;
      if (at(node).level == 0) break;
    }
    best.cost == Plane().cost ? overflow(node) : cut_through(node, best);
  }

  void cut_through(NodeId node, const Plane& plane) {
    const auto below = [&](const Entries& entries, std::size_t end, std::size_t place) {
      return entries.column(2 * plane.axis + end)[place] <= plane.value;
    };
    for (std::size_t place = 0; at(node).level != 0 && place < at(node).entries.size(); ++place) {
      const Entries& children = at(node).entries;
      if (below(children, 0, place) && !below(children, 1, place)) cut_through(children.ids()[place], plane);
    }
    const Entries& entries = entries_of(node);
    Division division;
    for (const bool side : {true, false}) {
      division.cut = division.order.size();
      for (std::uint32_t place = 0; place < entries.size(); ++place) {
        if (below(entries, 0, place) == side) division.order.push_back(place);
      }
    }
    split(node, division);
  }

  std::vector<float> gaps_;
};

}  // namespace

IndexEntry r_plus_index() { return dynamic_entry<RPlusTree>("rplus", Update::kRegrow, freeze_boxes); }

}  // namespace rankcover
