// A graph that stays in memory, spread over the ranks.
#pragma once

#include "coordinator/graph_job.h"

namespace rankcover {

// Given a rank's lists, by ascending id, a few batches at a time. Some batches may be empty.
using TakeBatches = std::function<void(std::span<const GraphBatch>)>;

struct ShardGraph {
  GraphRows rows;
  JobSummary summary;
};

// Collective. Refuses results that are too large for the budget or for the host.
void check_lists_fit(Transport& transport, double own_neighbors, std::uint64_t memory_bytes = UINT64_MAX);

// Both are collective. The request's files and checkpoint are not used.

// Each rank gets back the neighbours of the rows that it brought: all by `take`, or all by `take_as_found`.
JobSummary stream_own_graph(Transport& transport, GraphRequest request, LoadedData data,
                            const TakeBatches& take, const TakeRows& take_as_found, JobObserver& observer);
// Each rank keeps those of its shard's rows, which lie close together.
[[nodiscard]] ShardGraph find_shard_graph(Transport& transport, GraphRequest request, LoadedData data,
                                          JobObserver& observer);

}  // namespace rankcover
