// The neighbours of outside queries among the rows of a saved index or a data file.
#pragma once

#include "coordinator/graph_output.h"
#include "coordinator/job.h"
#include "coordinator/loading.h"
#include "coordinator/search_request.h"

namespace rankcover {

struct QueryRequest {
  InputRequest source;  // A folder is a saved index.
  InputRequest queries;
  OutputRequest output;
  SearchRequest search;
  bool metric_given = false;  // Otherwise a saved index's own applies.
  // About the most that one batch of queries and its answers may take.
  std::uint64_t batch_bytes = std::uint64_t{1} << 28;
};

struct QueryOutcome {
  JobSummary summary;
  SearchRequest search;  // With what a saved index added.
  std::uint64_t queries = 0;
};

// Collective. Bad input and failed writes end it on all ranks with an AgreedError.
QueryOutcome run_query_job(Transport& transport, const QueryRequest& request, JobObserver& observer);

}  // namespace rankcover
