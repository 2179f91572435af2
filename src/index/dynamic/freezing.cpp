#include "src/index/dynamic/freezing.h"

#include "src/index/box_regions.h"
#include "src/index/dynamic/spheres.h"
#include "src/index/state_only.h"

namespace rankcover {
namespace {

std::unique_ptr<Index> freeze_measured(const Space& space, TreeShape shape, std::span<const float> boxes,
                                       TileLayout leaves, IndexState state) {
  BoxRegions regions(space.chart()->axes(), shape, boxes);
  return std::make_unique<FrozenTree<BoxRegions>>(std::move(shape), std::move(regions),
                                                  space.pack(std::move(leaves)), std::move(state));
}

enum class Centres : std::uint8_t { kTags, kCentroids };

std::unique_ptr<Index> freeze_round(const Space& space, const Outline& outline, Centres centres,
                                    BallRegions::Boxes boxes) {
  FlatTree flat = flatten(outline);
  TreeShape shape(flat.children);
  std::unique_ptr<Tiles> leaves = space.pack(std::move(flat.leaves));
  Balls balls = centres == Centres::kTags ? balls_around(flat.tags, space, shape, *leaves)
                                          : spheres_around_centroids(space, shape, leaves->layout());
  BallRegions regions(space, shape, *leaves, std::move(balls), boxes);
  return std::make_unique<FrozenTree<BallRegions>>(std::move(shape), std::move(regions), std::move(leaves),
                                                   outline.state());
}

}  // namespace

std::unique_ptr<Index> freeze_boxes(const Space& space, const Spec& /*spec*/, const Outline& outline) {
  return freeze_flat_boxes(space, flatten(outline), outline.state());
}

std::unique_ptr<Index> freeze_spheres(const Space& space, const Spec& /*spec*/, const Outline& outline) {
  return freeze_round(space, outline, Centres::kCentroids, BallRegions::Boxes::kNo);
}

std::unique_ptr<Index> freeze_spheres_and_boxes(const Space& space, const Spec& /*spec*/,
                                                const Outline& outline) {
  return freeze_round(space, outline, Centres::kCentroids, BallRegions::Boxes::kYes);
}

std::unique_ptr<Index> freeze_balls(const Space& space, const Spec& /*spec*/, const Outline& outline) {
  return freeze_round(space, outline, Centres::kTags, BallRegions::Boxes::kNo);
}

std::unique_ptr<Index> freeze_flat_boxes(const Space& space, FlatTree flat, IndexState state) {
  TreeShape shape(flat.children);
  const std::vector<float> boxes = measure_boxes(space, shape, flat.leaves);
  return freeze_measured(space, std::move(shape), boxes, std::move(flat.leaves), std::move(state));
}

std::unique_ptr<Index> freeze_binary(const Space& space, FlatTree binary, IndexState state,
                                     void (*loosen)(const TreeShape&, std::span<float>)) {
  const TreeShape narrow(binary.children);
  std::vector<float> boxes = measure_boxes(space, narrow, binary.leaves);
  if (loosen != nullptr) loosen(narrow, boxes);
  TreeShape shape = merge_binary_levels(narrow, kBlockBoxes, boxes);
  return freeze_measured(space, std::move(shape), boxes, std::move(binary.leaves), std::move(state));
}

std::unique_ptr<Index> grow_and_freeze(const Space& space, const Blueprint& blueprint,
                                       const std::function<std::unique_ptr<DynamicTree>()>& plant,
                                       Update update, Freeze freeze) {
  const EarlierIndex* earlier = blueprint.earlier;
  if (earlier != nullptr && update == Update::kRegrow && !(earlier->same_chart && earlier->unchanged()))
    earlier = nullptr;
  Outline outline;
  if (earlier != nullptr && earlier->unchanged()) {
    outline = Outline(earlier->state);
  } else {
    const std::unique_ptr<DynamicTree> tree = plant();
    earlier != nullptr ? tree->mend(*earlier) : tree->fill(space.points().size());
    outline = tree->outline();
  }
  if (blueprint.purpose == Purpose::kSaving) return std::make_unique<StateOnly>(outline.state());
  return freeze(space, blueprint.spec, outline);
}

}  // namespace rankcover
