// How near a result file comes to exact search.
#pragma once

#include "coordinator/job.h"
#include "coordinator/loading.h"
#include "coordinator/search_request.h"
#include "src/analysis/accuracy.h"

namespace rankcover {

struct EvalRequest {
  InputRequest data;
  InputRequest queries;  // Without files, the result is the data's own graph.
  std::filesystem::path result;
  SearchRequest search;                 // Without a k or a finite radius, the result shows what was sought.
  std::optional<std::uint64_t> sample;  // About how many rows to judge, if not all.
};

struct EvalOutcome {
  Accuracy accuracy;
  Goal judged;  // A count leaves out the row itself.
};

// Collective. Only the result's ids are used: distances are computed again, since other tools store squares.
[[nodiscard]] EvalOutcome run_eval_job(Transport& transport, const EvalRequest& request,
                                       JobObserver& observer);

}  // namespace rankcover
