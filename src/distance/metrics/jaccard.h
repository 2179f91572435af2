// The Jaccard distance, for sets held as bits or as sparse columns.
#pragma once

#include <cstddef>

namespace rankcover {

// Two empty sets are at 0.
[[nodiscard]] constexpr double jaccard_distance(std::size_t in_one_only, std::size_t in_either) {
  return in_either == 0 ? 0 : static_cast<double>(in_one_only) / static_cast<double>(in_either);
}

}  // namespace rankcover
