// The index that prunes nothing, for others to fall back on.
#pragma once

#include <memory>

#include "src/index/index.h"

namespace rankcover {

[[nodiscard]] std::unique_ptr<Index> build_scan(const Space& space, const Blueprint& blueprint);
// A scan that takes over another index's order of rows.
[[nodiscard]] std::unique_ptr<Index> build_scan_in_order(const Space& space, std::unique_ptr<Index> other);

}  // namespace rankcover
