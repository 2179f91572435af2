#include "coordinator/search_request.h"

#include "src/core/error.h"
#include "src/index/registry.h"

namespace rankcover {

void check_search(const SearchRequest& request) {
  check_metric(request.metric);
  check_index(request.index);
  if (request.k == 0) throw InputError("-k must be at least 1");
  if (!request.k && !std::isfinite(request.radius)) throw InputError("--radius must be a finite number");
  if (request.radius < 0 && request.metric.spec.name() != "dot")
    throw InputError("--radius must not be negative");
}

}  // namespace rankcover
