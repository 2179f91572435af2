// The space for approximate indexes: the one whose keys are cheapest while they still rank rows well.
#pragma once

#include "src/core/spec.h"
#include "src/distance/frame.h"
#include "src/distance/space.h"

namespace rankcover {

// `frame` is null for rows without coordinates. There is at least one point. The arguments outlive the space.
[[nodiscard]] std::unique_ptr<Space> make_quick_space(const Points& points, const Metric& metric,
                                                      const Frame* frame, const Spec& spec);

// The rough cost of a pair in that space's tiles, without making it.
[[nodiscard]] double quick_pair_cycles(const Frame& frame);

}  // namespace rankcover
