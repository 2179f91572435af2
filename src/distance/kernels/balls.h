// Bounds from the triangle inequality, for all lanes at once. Arrays hold kLanes values.
#pragma once

#include "src/distance/lanes.h"
#include "src/distance/norm.h"

namespace rankcover {

// Turns the lanes' keys to a ball's centre into the least keys to any row in the ball, and returns their mean
// before that. The triangle has three keys, each of which may be off by the lane's error.
float bound_ball(const KeyScale& scale, float radius, const float* errors, LaneMask lanes, float* keys);

// Those of the lanes whose key does not exceed their limit.
[[nodiscard]] LaneMask lanes_within(const float* keys, const float* limits, LaneMask lanes);

}  // namespace rankcover
