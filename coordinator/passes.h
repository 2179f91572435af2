// Cutting a graph that is too large for memory into ranges of ids, each searched and written in turn.
#pragma once

#include "coordinator/graph_job.h"
#include "coordinator/plan.h"
#include "coordinator/zero_rows.h"

namespace rankcover {

// Collective. Returns the passes' first ids, then the number of rows. Refuses a graph that cannot fit on the
// output's disk, with its estimated size.
[[nodiscard]] std::vector<Id> plan_passes(Transport& transport, const Plan& plan, Shard& shard,
                                          const ZeroRows& zero_rows, const GraphRequest& request,
                                          std::uint64_t total_rows);

}  // namespace rankcover
