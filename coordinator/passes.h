// Cutting a graph that is too large for memory into ranges of ids, each searched and written in turn.
#pragma once

#include "coordinator/memory_budget.h"
#include "coordinator/plan.h"
#include "coordinator/zero_rows.h"

namespace rankcover {

struct Pass {
  Id begin = 0;
  Id end = 0;
  bool whole = false;  // It is the only one, and has room to compare each pair once.
};

struct Schedule {
  std::vector<Pass> passes;
  std::size_t batch_edges = 0;  // For GraphOutput::limit_batches().
  // Estimates.
  double edges = 0;
  double peak_bytes = 0;  // Of the rank that needs most.
};

// Collective. Refuses a graph that cannot fit in memory or on the output's disk, with its estimated size.
[[nodiscard]] Schedule plan_passes(Transport& transport, const Plan& plan, Shard& shard,
                                   const ZeroRows& zero_rows, const GraphRequest& request,
                                   const MemoryBudget& memory, std::uint64_t total_rows);

}  // namespace rankcover
