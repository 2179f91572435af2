// What the registry is told of a dynamic tree, unless the tree says otherwise.
#pragma once

#include "src/index/dynamic/freezing.h"
#include "src/index/index_entry.h"

namespace rankcover {

inline constexpr IndexParameter kLeafParameter{"leaf", 4, kTileRows, true};
inline constexpr IndexParameter kFanoutParameter{"fanout", 4, kTileRows, true};

// The chart's coordinates, keys, and a node for each half-full leaf.
[[nodiscard]] inline double grown_bytes(const IndexLoad& load) {
  const auto axes = static_cast<double>(std::min(load.columns, Chart::kMostAxes));
  return 16 + 4 * axes + (400 + 32 * axes) / static_cast<double>(leaf_capacity(load.spec));
}

template <class Tree>
[[nodiscard]] IndexEntry dynamic_entry(std::string_view name, Update update, Freeze freeze) {
  const auto build = [=](const Space& space, const Blueprint& blueprint) {
    return build_dynamic<Tree>(space, blueprint, update, freeze);
  };
  return {.name = name,
          .build = build,
          .needs = kNeedsCoordinates,
          .bytes_per_row = grown_bytes,
          .parameters = {kLeafParameter, kFanoutParameter}};
}

}  // namespace rankcover
