// Making a job's metric, and bringing the rows into the form that it compares.
#pragma once

#include "coordinator/loading.h"
#include "coordinator/search_request.h"

namespace rankcover {

// Collective.
[[nodiscard]] std::unique_ptr<Metric> prepare_metric(Transport& transport, const SearchRequest& request,
                                                     LoadedData& data);

}  // namespace rankcover
