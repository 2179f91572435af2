// For `auto` with a recall: whether to make an approximate index for outside queries.
#pragma once

#include "coordinator/search_request.h"
#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

struct Approximation {
  Spec index;
  double most_cycles;  // For each query. Above that, exact search is quicker after all.
};

// Collective. Nothing unless the request leaves the choice open and exact search is plainly slow. An index
// that is `saved` need not repay its making within one job.
[[nodiscard]] std::optional<Approximation> worthwhile_approximation(Transport& transport,
                                                                    const SearchRequest& request,
                                                                    const Setting& setting,
                                                                    std::size_t own_rows, bool saved);

}  // namespace rankcover
