// The main job: the neighbours of every row, from a file to a file.
#pragma once

#include "coordinator/checkpoint/request.h"
#include "coordinator/graph_output.h"
#include "coordinator/job.h"
#include "coordinator/loading.h"
#include "coordinator/search_request.h"

namespace rankcover {

struct GraphRequest {
  InputRequest input;
  OutputRequest output;
  SearchRequest search;
  bool include_self = false;
  CheckpointRequest checkpoint;
  bool dry_run = false;
  std::uint64_t memory_bytes = UINT64_MAX;  // For the whole of each rank's process.
  // A rank holds about this many neighbours at most, even if more would fit; a larger graph takes several
  // passes.
  std::uint64_t neighbors_per_pass = std::uint64_t{1} << 28;
};

// Collective. Reads the input as a graph wants it, after refusing one that plainly cannot fit in memory.
[[nodiscard]] LoadedData load_for_graph(Transport& transport, const GraphRequest& request);

// Collective. Bad input and failed writes end it on all ranks with an AgreedError, and a request to stop with
// Suspended.
JobSummary run_graph_job(Transport& transport, const GraphRequest& request, JobObserver& observer);

}  // namespace rankcover
