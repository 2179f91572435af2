// Guttman's R-tree. A row goes where a box grows least, and a full node splits by the quadratic rule.
#include "src/distance/kernels/columns.h"
#include "src/index/dynamic/box_tree.h"
#include "src/index/dynamic/dynamic_entry.h"

namespace rankcover {
namespace {

class RTree final : public BoxTree {
 public:
  RTree(const Space& space, const Blueprint& blueprint) : BoxTree(space, blueprint.spec, kLeastShare) {}

 private:
  using PerEntry = std::array<float, kTileRows + kVector>;

  struct Group {
    Places members;
    Region box;
    float volume;
    PerEntry joined;  // Its volume with each entry.
  };

  NodeId route(NodeId node, std::uint32_t /*id*/, const Region& box) override {
    return widen(node, least_growing(boxes(at(node).entries), box.data()), box);
  }

  // The pair that would waste most volume in one box.
  [[nodiscard]] std::array<std::uint32_t, 2> pick_seeds(const Entries& entries) const {
    std::array<std::uint32_t, 2> seeds{0, 1};
    float worst = -kNoLimit;
    PerEntry volumes;
    PerEntry growths;
    BoxColumns earlier = boxes(entries);
    for (std::uint32_t second = 1; second < entries.size(); ++second) {
      const Region box = entries.region(second);
      earlier.size = second;
      measure_joins(earlier, box.data(), volumes.data(), growths.data());
      float most = 0;
#pragma omp simd reduction(max : most)
      for (std::size_t first = 0; first < second; ++first) most = std::max(most, growths[first]);
      if (const float waste = most - volume(box); waste > worst) {
        worst = waste;
        seeds = {static_cast<std::uint32_t>(std::ranges::find(growths, most) - growths.begin()), second};
      }
    }
    return seeds;
  }

  void join(Group& group, const Entries& entries, std::uint32_t place) const {
    const Region box = entries.region(place);
    if (group.members.empty()) group.box = box;
    group.members.push_back(place);
    extend_box({group.box.data(), 2 * axes()}, box.data());
    group.volume = volume(group.box);
    PerEntry unused;
    measure_joins(boxes(entries), group.box.data(), group.joined.data(), unused.data());
  }

  // The entry that cares most about its group goes next, until a group needs all the rest.
  void relieve(NodeId node) override {
    const Entries& entries = entries_of(node);
    const auto [one, other] = pick_seeds(entries);
    Group first{};
    Group second{};
    join(first, entries, one);
    join(second, entries, other);
    Places left;
    for (std::uint32_t place = 0; place < entries.size(); ++place) {
      if (place != one && place != other) left.push_back(place);
    }
    const std::size_t most = entries.size() - least_fill(node);
    while (!left.empty() && std::max(first.members.size(), second.members.size()) < most) {
      const auto claim = [](const Group& group, std::uint32_t place) {
        return std::tuple(group.joined[place] - group.volume, group.volume, group.members.size());
      };
      const auto keenest = std::ranges::max_element(left, {}, [&](std::uint32_t place) {
        return std::abs(get<0>(claim(first, place)) - get<0>(claim(second, place)));
      });
      const std::uint32_t place = std::exchange(*keenest, left.back());
      left.pop_back();
      join(claim(first, place) <= claim(second, place) ? first : second, entries, place);
    }
    const std::size_t cut = first.members.size() + (first.members.size() < most ? left.size() : 0);
    Places order = std::move(first.members);
    for (const Places* part : {&left, &second.members}) order.insert(order.end(), part->begin(), part->end());
    split(node, {std::move(order), cut});
  }
};

}  // namespace

IndexEntry r_tree_index() { return dynamic_entry<RTree>("r", Update::kMend, freeze_boxes); }

}  // namespace rankcover
