// Henrich's LSDh-tree: a k-d directory over buckets, each split by a local decision. Besides its cell, a
// node knows roughly where in it the rows lie.
#include "src/index/dynamic/coordinates.h"
#include "src/index/dynamic/dynamic_entry.h"
#include "src/index/shuffle.h"

namespace rankcover {
namespace {

// An inner node's tag is the axis that it cuts, and a bucket's the axis to try first.
class LsdTree final : public DynamicTree {
 public:
  LsdTree(const Space& space, const Blueprint& blueprint)
      : DynamicTree(blueprint.spec, 0, 0), coordinates_(space), seed_(blueprint.seed) {}

  // The directory is not balanced, and sorted rows would make it a chain.
  void fill(std::size_t rows) override {
    for (const Row row : shuffled(all_rows(rows), seed_)) insert(row);
  }

 private:
  static constexpr std::size_t kFewValues = 3;

  NodeId route(NodeId node, Row row, const Region& /*region*/) override {
    return at(node).entries.ids()[coordinates_[row][at(node).tag] < cuts_[node] ? 0 : 1];
  }

  // Takes the axes in turn, passing over those with few distinct values unless all are so.
  void relieve(NodeId bucket) override {
    const std::size_t axes = coordinates_.axes();
    std::size_t most_values = 1;
    std::uint32_t axis = 0;
    float cut = 0;
    for (std::size_t turn = 0; turn < axes && most_values <= kFewValues; ++turn) {
      const auto tried = static_cast<std::uint32_t>((at(bucket).tag + turn) % axes);
      std::vector<float> values;
      for (const Row row : at(bucket).entries.ids()) values.push_back(coordinates_[row][tried]);
      std::ranges::sort(values);
      const float median = values[values.size() / 2];
      values.erase(std::unique(values.begin(), values.end()), values.end());
      if (values.size() <= most_values) continue;
      most_values = values.size();
      axis = tried;
      cut = std::max(median, values[1]);
    }
    if (most_values == 1) return overflow(bucket);
    const Entries held = deepen(bucket);
    at(bucket).tag = axis;
    for (std::size_t side = 0; side < 2; ++side) cuts_.resize(add_child(bucket, side, 0, axis + 1));
    cuts_[bucket] = cut;
    for (const Row row : held.ids()) sink(bucket, 0, row, {});
  }

  Coordinates coordinates_;
  std::uint64_t seed_;
  std::vector<float> cuts_;  // By node.
};

// Rounds a node's box outward to five bits an end within its cell, and does so for all below it. The chart's
// axes may have changed since the tree grew, so each cut is found again where the children lie apart.
void code_boxes_within(const TreeShape& shape, std::size_t node, Region cell, std::span<float> boxes) {
  constexpr double kSteps = 32;
  const std::size_t width = boxes.size() / shape.size();
  float* box = &boxes[node * width];
  for (std::size_t end = 0; end < width; end += 2) {
    const double low = cell[end];
    const double step = (cell[end + 1] - low) / kSteps;
    if (step <= 0) continue;
    const double coded_low = low + step * std::clamp(std::floor((box[end] - low) / step), 0.0, kSteps);
    const double coded_high = low + step * std::clamp(std::ceil((box[end + 1] - low) / step), 0.0, kSteps);
    box[end] = std::min(box[end], static_cast<float>(coded_low));
    box[end + 1] = std::max(box[end + 1], static_cast<float>(coded_high));
  }
  if (shape[node].children == 0) return;
  const std::size_t second = shape[node + 1].end;
  const auto gap = [&](std::size_t end) {
    return boxes[second * width + end] / 2 - box[width + end + 1] / 2;
  };
  std::size_t best = 0;
  for (std::size_t end = 2; end < width; end += 2) best = gap(end) > gap(best) ? end : best;
  Region other = cell;
  cell[best + 1] = other[best] = boxes[second * width + best];
  code_boxes_within(shape, node + 1, cell, boxes);
  code_boxes_within(shape, second, other, boxes);
}

void code_boxes(const TreeShape& shape, std::span<float> boxes) {
  Region whole{};
  std::copy_n(boxes.begin(), boxes.size() / shape.size(), whole.begin());
  code_boxes_within(shape, 0, whole, boxes);
}

std::unique_ptr<Index> freeze_lsd_tree(const Space& space, const Spec& /*spec*/, const Outline& outline) {
  return freeze_binary(space, flatten_to_binary(outline, 0), outline.state(), code_boxes);
}

}  // namespace

IndexEntry lsd_index() {
  IndexEntry entry = dynamic_entry<LsdTree>("lsdh", Update::kRegrow, freeze_lsd_tree);
  entry.parameters = {kLeafParameter};
  return entry;
}

}  // namespace rankcover
