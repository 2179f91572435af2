// The SS-tree of White and Jain, and the SR-tree of Katayama and Satoh. Both put a row under the nearest
// centroid, reinsert as the R*-tree does, and split where the variance is highest. They differ only in what a
// search sees: a sphere around the centroid, or that sphere cut down to a box.
#include "src/index/dynamic/coordinates.h"
#include "src/index/dynamic/dynamic_entry.h"

namespace rankcover {
namespace {

// A region is a centroid, and then the number of rows behind it.
class CentroidTree final : public DynamicTree {
 public:
  CentroidTree(const Space& space, const Blueprint& blueprint)
      : DynamicTree(blueprint.spec, space.chart()->axes().count + 1, 0.4),
        coordinates_(space),
        axes_(coordinates_.axes()) {}

 private:
  [[nodiscard]] Region region_of_row(Row row) const override {
    Region point;
    std::copy_n(coordinates_[row], axes_, point.begin());
    point[axes_] = 1;
    return point;
  }

  [[nodiscard]] Region enclose(NodeId node) override {
    const Entries& entries = entries_of(node);
    const float* weights = entries.column(axes_);
    Region centroid;
    centroid[axes_] = std::reduce(weights, weights + entries.size());
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      centroid[axis] = std::transform_reduce(weights, weights + entries.size(), entries.column(axis), 0.0F) /
                       centroid[axes_];
    }
    return centroid;
  }

  const std::vector<float>& squared_distances(const Entries& entries, const Region& point) {
    squares_.assign(entries.size(), 0);
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const float* values = entries.column(axis);
      const float at = point[axis];
      for (std::size_t place = 0; place < squares_.size(); ++place)
        squares_[place] += (values[place] - at) * (values[place] - at);
    }
    return squares_;
  }

  NodeId route(NodeId node, std::uint32_t /*id*/, const Region& centroid) override {
    Entries& children = at(node).entries;
    const std::size_t place = place_of_least(squared_distances(children, centroid));
    const float share = centroid[axes_] / (children.column(axes_)[place] += centroid[axes_]);
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      float& value = children.column(axis)[place];
      value += share * (centroid[axis] - value);
    }
    return children.ids()[place];
  }

  // Sums from which the variance of some values follows.
  struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;

    void add(double value, double weight = 1) {
      count += weight;
      sum += weight * value;
      squares += weight * value * value;
    }
    [[nodiscard]] double variance() const { return (squares - sum * sum / count) / count; }
  };

  void relieve(NodeId node) override {
    if (may_reinsert(node)) {
      const Region centroid = enclose(node);
      return reinsert(node, squared_distances(entries_of(node), centroid));
    }
    const Entries& entries = entries_of(node);
    const float* values = nullptr;
    Moments tail;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      Moments all;
      for (const float value : std::span(entries.column(axis), entries.size())) all.add(value);
      if (axis != 0 && all.variance() <= tail.variance()) continue;
      tail = all;
      values = entries.column(axis);
    }
    Division division{places_by(values, entries.size())};
    Moments head;
    double least = kInfinity;
    for (std::size_t cut = 1; cut + least_fill(node) <= entries.size(); ++cut) {
      head.add(values[division.order[cut - 1]]);
      tail.add(values[division.order[cut - 1]], -1);
      if (cut < least_fill(node) || head.variance() + tail.variance() >= least) continue;
      least = head.variance() + tail.variance();
      division.cut = cut;
    }
    split(node, division);
  }

  Coordinates coordinates_;
  std::size_t axes_;
  std::vector<float> squares_;
};

}  // namespace

IndexEntry ss_tree_index() { return dynamic_entry<CentroidTree>("ss", Update::kMend, freeze_spheres); }

IndexEntry sr_tree_index() {
  return dynamic_entry<CentroidTree>("sr", Update::kMend, freeze_spheres_and_boxes);
}

}  // namespace rankcover
