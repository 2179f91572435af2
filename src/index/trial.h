// Counting the work of a few queries, to learn what many would cost.
#pragma once

#include "src/index/choice.h"

namespace rankcover {

// The cost of one query.
struct Cost {
  double cycles = kInfinity;
  double tile_pairs = 0;
  double single_pairs = 0;  // Compared one by one, after the tiles let them through.
};

// A radius may hold every row, and a trial must stay quick.
[[nodiscard]] Goal for_trial(Goal goal);

// On some of the stored rows. All trials add their work to `spent`.
[[nodiscard]] Cost run_trial(const ChosenIndex& chosen, Goal goal, Work& spent);
// On `count` of the queries, each within its bound.
[[nodiscard]] Cost run_trial(const ChosenIndex& chosen, Goal goal, const Points& queries,
                             std::span<const double> bounds, std::size_t count, Work& spent);

// Gives a k-d tree a route, if a query meets so many stored values that it leaves nothing in the cache for
// the next packet.
void consider_convoys(ChosenIndex& chosen, const Cost& cost);

}  // namespace rankcover
