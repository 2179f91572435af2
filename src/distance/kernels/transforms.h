// Turning float rows into other rows: products, rotations and 8-bit codes.
#pragma once

#include <cstdint>
#include <span>

#include "src/distance/lanes.h"

namespace rankcover {

// Element (row, column) is at `values[row * row_step + column * column_step]`.
struct MatrixView {
  const float* values;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_step;
  std::size_t column_step = 1;

  [[nodiscard]] MatrixView transposed() const { return {values, columns, rows, column_step, row_step}; }
};

// Writes the row-major product. `right` has adjacent columns, a multiple of kVector in number.
void multiply(const MatrixView& left, const MatrixView& right, float* product);

// Applies a fixed rotation that spreads each coordinate over all the others. `spare` is as long as `values`.
void mix(std::span<float> values, std::span<float> spare);

// Writes `values - origin`, and returns the squared length of that.
float subtract(std::span<const float> values, const float* origin, float* difference);

[[nodiscard]] bool all_integers(std::span<const float> values);

// Widens each column's range to take in a row.
void extend_ranges(std::span<const float> values, float* low, float* high);

struct Rounding {
  float squared_error = 0;     // From the clamped values to the codes, in steps.
  float squared_clamping = 0;  // From the values to the clamped values, in steps.
  std::int32_t sum = 0;
  std::int32_t sum_of_squares = 0;
};

// Rounds `(values - origin) / step` to 0..255.
Rounding round_to_codes(std::span<const float> values, const float* origin, float step, std::uint8_t* codes);
// Rounds it to 16-bit integers, after drawing it in to at most `reach` steps long.
Rounding round_to_fine_codes(std::span<const float> values, const float* origin, float step, float reach,
                             std::int16_t* codes);

}  // namespace rankcover
