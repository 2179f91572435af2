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

// Moves the rows at or below `cut` in one column to the front, keeping their order, and returns their number.
std::size_t split_columns(const ColumnRange& range, std::size_t column, float cut);

}  // namespace rankcover
