// Choosing the shape of the hash tables from the distances in a sample.
#pragma once

#include "src/index/index.h"

namespace rankcover {

struct LshDesign {
  static constexpr std::size_t kMostHashes = 48;
  static constexpr std::size_t kMostTables = 256;

  std::size_t hashes;  // That make up one table's key.
  std::size_t tables;
  double width;  // See collision_probability().
};

// Decides what the spec leaves open. `scan` is an exact index of the space.
[[nodiscard]] LshDesign design_tables(const Space& space, const Index& scan, const Blueprint& blueprint,
                                      Work& work);

}  // namespace rankcover
