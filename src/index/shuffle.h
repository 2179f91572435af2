// Random orders that are the same with every standard library.
#pragma once

#include "src/core/random.h"

namespace rankcover {

[[nodiscard]] inline Buffer<Row> shuffled(Buffer<Row> rows, std::uint64_t seed) {
  RandomStream random(seed, rows.size());
  for (std::size_t left = rows.size(); left > 1; --left) std::swap(rows[left - 1], rows[random.below(left)]);
  return rows;
}

}  // namespace rankcover
