// Time against accuracy, for several indexes over the same rows and queries.
#pragma once

#include "coordinator/job.h"
#include "coordinator/loading.h"
#include "coordinator/search_request.h"
#include "src/analysis/tradeoffs.h"

namespace rankcover {

struct SweepRequest {
  InputRequest input;
  SearchRequest search;       // Its metric, k and seed, and the recall that the user is after.
  std::vector<Spec> indexes;  // If none, all that suit the data. The scan and the cover tree always join.
  std::size_t queries = 100;
  std::size_t builds = 1;                   // Of each approximate index, with successive seeds.
  std::uint64_t memory_bytes = UINT64_MAX;  // For each rank.
};

struct SweepOutcome {
  SweepFigures figures;
  std::size_t queries = 0;
  JobSummary summary;  // Of the scan, but with all indexes' evaluations.
};

// Collective. The queries are stored rows, each judged without itself.
[[nodiscard]] SweepOutcome run_sweep_job(Transport& transport, const SweepRequest& request,
                                         JobObserver& observer);

}  // namespace rankcover
