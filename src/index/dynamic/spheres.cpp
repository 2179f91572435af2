#include "src/index/dynamic/spheres.h"

#include "src/core/parallel.h"
#include "src/distance/kernels/float_tiles.h"
#include "src/distance/kernels/simd.h"

namespace rankcover {
namespace {

// Tiles of points in the chart, which packets meet by their lead coordinates. Their rows are node numbers.
class CentroidTiles final : public Tiles {
 public:
  CentroidTiles(const Axes& axes, TileLayout nodes, std::span<const float> centroids)
      : Tiles(std::move(nodes), static_cast<double>(axes.count + 2) / float_terms_per_cycle()),
        axes_(axes),
        order_(all_rows(axes.count)),
        values_(layout().slots() * axes.count) {
    float* next = values_.data();
    for (std::size_t tile = 0; tile < layout().size(); ++tile) {
      for (std::size_t axis = 0; axis < axes.count; ++axis) {
        for (const Row node : layout().padded(tile)) *next++ = centroids[node * axes.count + axis];
      }
    }
  }

  LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                Shortlists& out) const override {
    count_scan(packet, active, tile);
    std::array<float, kLanes * Chart::kMostAxes> queries;
    for (LaneMask left = active; left != 0;) {
      const std::size_t lane = pop_lane(left);
      for (std::size_t axis = 0; axis < axes_.count; ++axis)
        queries[lane * axes_.count + axis] = packet.lead[axis * kLanes + lane];
    }
    const std::span<const Row> nodes = layout()[tile];
    return scan_float_tile(
        axes_, axes_.count,
        {&values_[layout().first_slot(tile) * axes_.count], nodes.data(), nodes.size(), order_, nullptr},
        queries.data(), active, limits, out);
  }

 private:
  const Axes& axes_;
  Buffer<std::uint32_t> order_;
  Buffer<float> values_;
};

// A subtree's rows are a run of these.
class LeafPoints {
 public:
  LeafPoints(const Space& space, const TileLayout& leaves) : axes_(space.chart()->axes()), starts_{0} {
    for (std::size_t tile = 0; tile < leaves.size(); ++tile)
      starts_.push_back(starts_.back() + leaves[tile].size());
    values_.resize(starts_.back() * axes_.count);
    parallel_ranges(leaves.size(), 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t tile = begin; tile < end; ++tile)
        space.locate(leaves[tile], &values_[starts_[tile]], starts_.back(), nullptr);
    });
  }

  [[nodiscard]] std::span<const float> column(std::size_t axis, const TreeShape::Node& node) const {
    const float* values = &values_[axis * starts_.back()];
    return {values + starts_[node.first_tile], values + starts_[node.end_tile]};
  }

  // Periods only shorten lengths, so they are left out.
  [[nodiscard]] double furthest_from(const float* centre, const TreeShape::Node& node) const {
    std::vector<double> keys(column(0, node).size());
    for (std::size_t axis = 0; axis < axes_.count; ++axis) {
      const std::span<const float> values = column(axis, node);
      for (std::size_t i = 0; i < keys.size(); ++i)
        keys[i] = add_term(keys[i], std::abs(static_cast<double>(values[i]) - centre[axis]));
    }
    const double most = std::ranges::max(keys);
    return axes_.norm == Norm::kSquares ? std::sqrt(most) : most;
  }

 private:
  // Other powers are summed as lengths, in a form that neither overflows nor vanishes.
  [[nodiscard]] double add_term(double key, double gap) const {
    if (axes_.norm == Norm::kSquares) return key + gap * gap;
    if (axes_.norm == Norm::kSum) return key + gap;
    const double larger = std::max(key, gap);
    if (axes_.norm == Norm::kMax || larger == 0) return larger;
    const double power = axes_.power;
    return larger * std::pow(1 + std::pow(std::min(key, gap) / larger, power), 1 / power);
  }

  const Axes& axes_;
  std::vector<std::size_t> starts_;  // By tile.
  Buffer<float> values_;             // Axis after axis.
};

}  // namespace

Balls spheres_around_centroids(const Space& space, const TreeShape& shape, const TileLayout& leaves) {
  const Axes& axes = space.chart()->axes();
  const LeafPoints points(space, leaves);
  std::vector<float> centroids(shape.size() * axes.count);
  std::vector<float> radii(shape.size());
  parallel_ranges(shape.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t node = begin; node < end; ++node) {
      float* centroid = &centroids[node * axes.count];
      for (std::size_t axis = 0; axis < axes.count; ++axis) {
        const std::span<const float> values = points.column(axis, shape[node]);
        centroid[axis] = static_cast<float>(std::accumulate(values.begin(), values.end(), 0.0) /
                                            static_cast<double>(values.size()));
      }
      const double radius = points.furthest_from(centroid, shape[node]) * space.scale().gain;
      radii[node] = radius < KeyScale::kSaturated ? static_cast<float>(radius) : kNoLimit;
    }
  });
  return {std::make_unique<CentroidTiles>(axes, children_as_tiles(shape, all_rows(shape.size())), centroids),
          std::move(radii)};
}

}  // namespace rankcover
