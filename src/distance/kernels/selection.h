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

// The same for the first `size` lanes at once, where each lists all of their rows in order. Lane i's key for
// row j then serves as lane j's for row i, so the lists can be read across. `error` is the largest of the
// lanes'.
inline constexpr std::size_t kMostWantedOfSquare = 16;
void cut_square_of_shortlists(Shortlists& square, std::size_t size, std::size_t wanted, const KeyScale& scale,
                              float error, PerLane<float>& limits);

// Sorts by key, then row.
void sort_shortlist(float* keys, Row* rows, std::size_t count);

// For neighbours in the order of their keys, which mostly is the true order already.
void sort_nearly_sorted(std::span<Neighbor> neighbors);

}  // namespace rankcover
