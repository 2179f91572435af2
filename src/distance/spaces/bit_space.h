// Rows of bits in word-major tiles.
#pragma once

#include "src/distance/kernels/bit_tiles.h"
#include "src/distance/space.h"

namespace rankcover {

[[nodiscard]] std::unique_ptr<Space> make_bit_space(const Points& points, const Metric& metric, BitKey key);

}  // namespace rankcover
