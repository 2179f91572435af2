// The index that `auto` starts from.
#pragma once

#include <string_view>

#include "src/distance/metric.h"

namespace rankcover {

[[nodiscard]] std::string_view likeliest_index(const Points& points, const Metric& metric, Goal goal);

}  // namespace rankcover
