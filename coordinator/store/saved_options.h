// What a query job's options mean beside those that a saved index was built with.
#pragma once

#include "coordinator/store/query_job.h"

namespace rankcover {

// The index decides the metric and the structure. A query may change the weights and the effort, and may
// repeat the index's own options; any other is refused.
[[nodiscard]] SearchRequest with_saved(const QueryRequest& request, const SearchRequest& saved);

}  // namespace rankcover
