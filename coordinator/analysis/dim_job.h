// A data set's intrinsic dimension.
#pragma once

#include "coordinator/analysis/text_output.h"
#include "coordinator/loading.h"
#include "coordinator/search_request.h"
#include "src/analysis/dimensions.h"

namespace rankcover {

struct DimRequest {
  InputRequest input;
  SearchRequest search;  // Its metric and seed.
  std::size_t centres = 1000;
  std::filesystem::path local;  // If given, one of the outputs, for every row's own dimension.
};

struct DimOutcome {
  Dimensions dimensions;
  JobSummary summary;
};

// Collective. The figures do not depend on the number of ranks or threads.
[[nodiscard]] DimOutcome run_dim_job(Transport& transport, const DimRequest& request, TextOutputs& outputs,
                                     JobObserver& observer);

}  // namespace rankcover
