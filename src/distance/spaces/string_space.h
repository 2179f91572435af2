// Strings under the edit distance. Keys are exact.
#pragma once

#include "src/distance/space.h"

namespace rankcover {

[[nodiscard]] std::unique_ptr<Space> make_string_space(const Points& strings, const Metric& metric);

}  // namespace rankcover
