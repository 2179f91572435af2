// An approximate graph of all rows, improved in rounds until a sample shows the recall that is asked for.
#pragma once

#include "coordinator/checkpoint/rounds.h"
#include "coordinator/descent/draft.h"
#include "coordinator/search_request.h"

namespace rankcover {

struct DescentOutcome {
  std::size_t rounds;
  bool reached;  // If not, going on promised to cost more than the budget.
};

// Collective. `budget` is in counted cycles for each point. `report` is told the fraction done.
[[nodiscard]] DescentOutcome descend(Draft& draft, Shard& shard, const SearchRequest& request, double budget,
                                     RoundKeeper* keeper, const std::function<void(double)>& report);

}  // namespace rankcover
