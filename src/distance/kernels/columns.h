// Passes over columns of floats, from which k-d trees are built.
#pragma once

#include <span>

#include "src/distance/lanes.h"

namespace rankcover {

// Some rows of `count` columns that lie `stride` apart, with the rows' numbers.
struct ColumnRange {
  float* values;
  std::size_t stride;
  std::size_t count;
  Row* rows;
  std::size_t size;
};

// Writes each column's low and high end. The range is not empty.
void measure_box(const ColumnRange& range, float* box);

// Widens a box to take in another.
inline void extend_box(std::span<float> box, const float* other) {
  for (std::size_t low = 0; low < box.size(); low += 2) {
    box[low] = std::min(box[low], other[low]);
    box[low + 1] = std::max(box[low + 1], other[low + 1]);
  }
}

// Moves the rows at or below `cut` in one column to the front, keeping their order, and returns their number.
std::size_t split_columns(const ColumnRange& range, std::size_t column, float cut);

}  // namespace rankcover
