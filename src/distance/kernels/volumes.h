// Volumes of boxes, by which R-trees decide where a row goes.
#pragma once

#include <cstddef>

namespace rankcover {

// Boxes as columns, `stride` apart and padded to whole vectors: each axis's low ends, then its high ends. A
// single box is a low and a high end for each axis.
struct BoxColumns {
  const float* ends;
  std::size_t stride;
  std::size_t axes;
  std::size_t size;
  float thickness;  // Added to every side, so that flat boxes have volumes to compare.
};

// The volume of each box once it has taken in `other`, and how much of that is new. Writes whole vectors.
void measure_joins(const BoxColumns& boxes, const float* other, float* volumes, float* growths);

// The box whose volume grows least by taking in `other`. Ties go to the smaller, then to the earlier.
[[nodiscard]] std::size_t least_growing(const BoxColumns& boxes, const float* other);

// How much more volume one box shares with the rest once it has taken in `other`. Boxes that touch share
// some.
[[nodiscard]] float overlap_growth(const BoxColumns& boxes, std::size_t box, const float* other);

}  // namespace rankcover
