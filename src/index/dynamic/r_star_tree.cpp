#include "src/index/dynamic/r_star_tree.h"

#include "src/distance/kernels/columns.h"
#include "src/index/dynamic/dynamic_entry.h"

namespace rankcover {

RStarTree::NodeId RStarTree::route(NodeId node, std::uint32_t /*id*/, const Region& box) {
  const Entries& children = at(node).entries;
  std::size_t place = least_growing(boxes(children), box.data());
  if (at(node).level == 1 && !contains(children, place, box)) place = least_overlapping(children, box, place);
  return widen(node, place, box);
}

// Ties go to the least growth, so nothing after a box that gains no overlap can beat it.
std::size_t RStarTree::least_overlapping(const Entries& leaves, const Region& box, std::size_t least_grown) {
  constexpr std::size_t kMostTried = 32;
  const BoxColumns columns = boxes(leaves);
  std::size_t best = least_grown;
  float least = overlap_growth(columns, best, box.data());
  if (least == 0) return best;
  volumes_.resize(leaves.stride());
  growths_.resize(leaves.stride());
  measure_joins(columns, box.data(), volumes_.data(), growths_.data());
  const Places order = places_by(growths_.data(), leaves.size());
  for (std::size_t i = 0; i < std::min(kMostTried, order.size()) && least > 0; ++i) {
    const float gained = order[i] == least_grown ? least : overlap_growth(columns, order[i], box.data());
    if (gained < least) best = order[i];
    least = std::min(least, gained);
  }
  return best;
}

RStarTree::AxisCut RStarTree::cut_across(const Entries& entries, std::size_t axis, std::size_t least,
                                         bool points) {
  const std::size_t count = entries.size();
  const auto extend = [&](Region& box, std::uint32_t place) {
    extend_box({box.data(), 2 * axes()}, entries.region(place).data());
  };
  AxisCut best{.division = {}, .axis = axis};
  tails_.resize(count);
  // Entries are sorted by their low ends, and then by their high ends.
  for (std::size_t end = 0; end < (points ? 1 : 2); ++end) {
    Places order = places_by(entries.column(2 * axis + end), count);
    Region tail = entries.region(order.back());
    for (std::size_t cut = count; cut-- > least;) {
      extend(tail, order[cut]);
      tails_[cut] = tail;
    }
    Region head = entries.region(order.front());
    std::size_t best_here = 0;
    for (std::size_t cut = 1; cut + least <= count; extend(head, order[cut++])) {
      if (cut < least) continue;
      best.margins += margin(head) + margin(tails_[cut]);
      const std::pair cost(overlap(head, tails_[cut]), volume(head) + volume(tails_[cut]));
      if (cost >= std::pair(best.overlap, best.volumes)) continue;
      std::tie(best.overlap, best.volumes) = cost;
      best_here = cut;
    }
    if (best_here != 0) best.division = {std::move(order), best_here};
  }
  return best;
}

RStarTree::AxisCut RStarTree::best_cut(NodeId node) {
  const Entries& entries = entries_of(node);
  AxisCut best{.division = {}, .margins = kNoLimit};
  for (std::size_t axis = 0; axis < axes(); ++axis) {
    AxisCut cut = cut_across(entries, axis, least_fill(node), at(node).level == 0);
    if (cut.margins < best.margins) best = std::move(cut);
  }
  return best;
}

void RStarTree::relieve(NodeId node) {
  if (!may_reinsert(node)) return split(node, best_cut(node).division);
  const Entries& entries = entries_of(node);
  const Region whole = bounds(entries);
  std::vector<float> off_centre(entries.size());
  for (std::size_t end = 0; end < 2 * axes(); end += 2) {
    for (std::size_t place = 0; place < entries.size(); ++place) {
      const float twice =
          entries.column(end)[place] + entries.column(end + 1)[place] - whole[end] - whole[end + 1];
      off_centre[place] += twice * twice;
    }
  }
  reinsert(node, off_centre);
}

IndexEntry r_star_index() { return dynamic_entry<RStarTree>("rstar", Update::kMend, freeze_boxes); }

}  // namespace rankcover
