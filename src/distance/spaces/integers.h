// Finding data on which float32 or 8-bit arithmetic is exact.
#pragma once

#include <optional>
#include <vector>

#include "src/distance/frame.h"

namespace rankcover {

[[nodiscard]] bool has_integer_coordinates(const Points& points, const Frame& frame);

// Each column's least value, if all are integers within 255 of it.
[[nodiscard]] std::optional<std::vector<float>> find_byte_origin(const Points& points, const Frame& frame);

}  // namespace rankcover
