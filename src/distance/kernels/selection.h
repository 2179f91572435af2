// Cutting back and sorting one lane's shortlist. The arrays have a vector of room past `count`.
#pragma once

#include <cstddef>

#include "src/distance/lanes.h"
#include "src/distance/norm.h"

namespace rankcover {

// Lowers `limit` to what the `wanted` nearest entries can need, or a little more, and keeps the entries
// within it. Returns how many those are.
std::size_t cut_shortlist(float* keys, Row* rows, std::size_t count, std::size_t wanted,
                          const KeyScale& scale, float error, float& limit);

// Sorts by key, then row.
void sort_shortlist(float* keys, Row* rows, std::size_t count);

}  // namespace rankcover
