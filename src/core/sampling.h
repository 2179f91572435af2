// Choosing rows without a clock or a library's distribution, so that every machine chooses alike.
#pragma once

#include <cstdint>

#include "src/core/buffer.h"
#include "src/core/neighbor.h"

namespace rankcover {

// SplitMix64's output function: well-mixed bits from a counter.
[[nodiscard]] constexpr std::uint64_t scramble(std::uint64_t value) {
  value += 0x9E3779B97F4A7C15;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

// 0, 1, ... count - 1.
[[nodiscard]] Buffer<Row> all_rows(std::size_t count);

// At most `wanted` different rows below `count`, ascending, spread evenly but with no fixed stride.
[[nodiscard]] Buffer<Row> sample_rows(std::size_t count, std::size_t wanted);

}  // namespace rankcover
