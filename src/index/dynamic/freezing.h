// From rows to a dynamic tree, and from its outline to a region tree.
#pragma once

#include <functional>

#include "src/index/dynamic/dynamic_tree.h"
#include "src/index/region_tree.h"

namespace rankcover {

using Freeze = std::unique_ptr<Index> (*)(const Space&, const Spec&, const Outline&);

[[nodiscard]] std::unique_ptr<Index> freeze_boxes(const Space& space, const Spec& spec,
                                                  const Outline& outline);
// Spheres lie around the centroids of their rows in the chart.
[[nodiscard]] std::unique_ptr<Index> freeze_spheres(const Space& space, const Spec& spec,
                                                    const Outline& outline);
[[nodiscard]] std::unique_ptr<Index> freeze_spheres_and_boxes(const Space& space, const Spec& spec,
                                                              const Outline& outline);
// Balls lie around the rows that the tags name.
[[nodiscard]] std::unique_ptr<Index> freeze_balls(const Space& space, const Spec& spec,
                                                  const Outline& outline);

[[nodiscard]] std::unique_ptr<Index> freeze_flat_boxes(const Space& space, FlatTree flat, IndexState state);
// Several levels become one node. Before that `loosen`, if given, may widen the boxes.
[[nodiscard]] std::unique_ptr<Index> freeze_binary(const Space& space, FlatTree binary, IndexState state,
                                                   void (*loosen)(const TreeShape&, std::span<float>));

// What becomes of a saved tree when its rows or its chart have changed.
enum class Update : std::uint8_t {
  kMend,
  kRegrow,  // Its cells were laid out for the old ones.
};

[[nodiscard]] std::unique_ptr<Index> grow_and_freeze(
    const Space& space, const Blueprint& blueprint,
    const std::function<std::unique_ptr<DynamicTree>()>& plant, Update update, Freeze freeze);

template <class Tree>
[[nodiscard]] std::unique_ptr<Index> build_dynamic(const Space& space, const Blueprint& blueprint,
                                                   Update update, Freeze freeze) {
  return grow_and_freeze(
      space, blueprint, [&] { return std::make_unique<Tree>(space, blueprint); }, update, freeze);
}

}  // namespace rankcover
