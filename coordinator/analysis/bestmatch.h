// Bestmatch: each row takes the label of the nearest labelled row.
#pragma once

#include "coordinator/analysis/label_file.h"
#include "coordinator/job.h"
#include "coordinator/store/holdings.h"

namespace rankcover {

// Some rows, in any order.
struct ScoredRows {
  Buffer<Id> ids;
  std::vector<LabelScore> best;
};

// Collective. Takes a data file's rows, to be searched with k = 1. A score is the distance, and 0 for a row
// that was given its label.
[[nodiscard]] ScoredRows match_best(Transport& transport, Holdings held, const GivenLabels& given,
                                    JobObserver& observer, JobSummary& summary);

}  // namespace rankcover
