// An order of scattered queries in which each packet's lie close together.
#pragma once

#include "src/distance/chart.h"

namespace rankcover {

[[nodiscard]] Buffer<Row> in_compact_packets(const Chart& chart, const Points& queries);

}  // namespace rankcover
