#include "src/index/region_tree.h"

#include <cstring>

#include "src/core/parallel.h"
#include "src/distance/kernels/columns.h"

namespace rankcover {

TreeShape::TreeShape(std::span<const std::uint32_t> children) : nodes_(children.size()) {
  std::uint32_t tiles = 0;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node] = {.children = children[node], .end = 0, .first_tile = tiles, .end_tile = 0};
    tiles += children[node] == 0 ? 1 : 0;
  }
  for (std::size_t node = nodes_.size(); node-- > 0;) {
    auto end = static_cast<std::uint32_t>(node + 1);
    for (std::size_t child = 0; child < children[node]; ++child) end = nodes_[end].end;
    nodes_[node].end = end;
    nodes_[node].end_tile = end < nodes_.size() ? nodes_[end].first_tile : tiles;
  }
}

std::vector<float> measure_boxes(const Space& space, const TreeShape& shape, const TileLayout& leaves) {
  const std::size_t axes = space.chart()->axes().count;
  const std::size_t width = 2 * axes;
  const bool reads_rows = space.points().columns() <= 4 * Chart::kMostAxes;
  std::vector<float> boxes(shape.size() * width);
  parallel_ranges(shape.size(), 256, [&](std::size_t begin, std::size_t end) {
    std::array<float, Chart::kMostAxes * kLanes> lead;
    for (std::size_t node = begin; node < end; ++node) {
      if (shape[node].children != 0) continue;
      if (reads_rows && shape[node].end_tile < leaves.size()) {
        for (const Row row : leaves[shape[node].end_tile]) space.points().prefetch(row);
      }
      const std::span<const Row> rows = leaves[shape[node].first_tile];
      space.locate(rows, lead.data(), kLanes, nullptr);
      measure_box({lead.data(), kLanes, axes, nullptr, rows.size()}, &boxes[node * width]);
    }
  });
  for (std::size_t node = shape.size(); node-- > 0;) {
    if (shape[node].children == 0) continue;
    const std::span<float> box(&boxes[node * width], width);
    std::copy_n(&boxes[(node + 1) * width], width, box.begin());
    for (std::size_t child = node + 1; child < shape[node].end; child = shape[child].end)
      extend_box(box, &boxes[child * width]);
  }
  return boxes;
}

TreeShape merge_binary_levels(const TreeShape& binary, std::size_t widest, std::vector<float>& boxes) {
  constexpr std::uint32_t kMerged = ~0U;
  std::vector<std::uint32_t> widths(binary.size(), 1);
  std::vector<std::uint32_t> children(binary.size(), kMerged);
  const auto keep = [&](std::size_t node) {
    if (children[node] == kMerged) children[node] = std::exchange(widths[node], 1);
  };
  for (std::size_t node = binary.size(); node-- > 0;) {
    if (binary[node].children == 0) {
      children[node] = 0;
      continue;
    }
    const std::size_t first = node + 1;
    const std::size_t second = binary[first].end;
    while (widths[first] + widths[second] > widest) keep(widths[first] > widths[second] ? first : second);
    widths[node] = widths[first] + widths[second];
  }
  keep(0);
  const std::size_t ends = boxes.size() / binary.size();
  for (std::size_t node = 0, kept = 0; node < children.size(); ++node) {
    if (children[node] != kMerged)
      std::memmove(&boxes[kept++ * ends], &boxes[node * ends], ends * sizeof(float));
  }
  std::erase(children, kMerged);
  boxes.resize(children.size() * ends);
  return TreeShape(children);
}

}  // namespace rankcover
