// The X-tree of Berchtold, Keim and Kriegel: an R*-tree that reinserts nothing, and would rather let a
// directory node grow into a supernode than split it into halves that overlap.
#include "src/index/dynamic/dynamic_entry.h"
#include "src/index/dynamic/r_star_tree.h"

namespace rankcover {
namespace {

// A node's tag is its split history: a bit for each axis across which it has been cut.
class XTree final : public RStarTree {
 public:
  XTree(const Space& space, const Blueprint& blueprint) : RStarTree(space, blueprint, kLeastSide) {}

 private:
  static constexpr float kMostOverlap = 0.2F;
  static constexpr double kLeastSide = 0.35;
  // Every insertion reads a whole supernode, so without a limit building would take quadratic time.
  static constexpr std::size_t kMostBlocks = 8;

  void relieve(NodeId node) override {
    AxisCut cut = best_cut(node);
    const bool overlaps = cut.overlap > kMostOverlap * (cut.volumes - cut.overlap);
    if (at(node).level != 0 && overlaps) {
      AxisCut clean = cut_by_history(at(node).entries);
      const std::size_t count = at(node).entries.size();
      const std::size_t smaller = std::min(clean.division.cut, count - clean.division.cut);
      if (static_cast<double>(smaller) >= kLeastSide * static_cast<double>(count)) {
        cut = std::move(clean);
      } else if (at(node).room < kMostBlocks * capacity(node)) {
        at(node).room += static_cast<std::uint32_t>(capacity(node));
        return;
      }
    }
    cut.division.tags.fill(at(node).tag | 1U << cut.axis);
    split(node, cut.division);
  }

  // Only an axis across which every child has been cut can part them without overlap.
  [[nodiscard]] AxisCut cut_by_history(const Entries& children) {
    std::uint32_t common = ~0U;
    for (const NodeId child : children.ids()) common &= at(child).tag;
    AxisCut best;
    for (std::size_t axis = 0; axis < axes(); ++axis) {
      if ((common >> axis & 1) == 0) continue;
      AxisCut cut = cut_across(children, axis, 1, false);
      if (cut.overlap < best.overlap) best = std::move(cut);
    }
    return best;
  }
};

}  // namespace

IndexEntry x_tree_index() { return dynamic_entry<XTree>("x", Update::kMend, freeze_boxes); }

}  // namespace rankcover
