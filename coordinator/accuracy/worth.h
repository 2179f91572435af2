// For `auto` with a recall: whether approximate search promises to cost less than exact search.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

// The approximate index that suits a job. `graph` says that the queries are all the stored rows.
[[nodiscard]] Spec likeliest_approximate_index(const Metric& metric, Goal goal, bool graph);

// Costs are counted cycles for each query. These two are collective, and give one figure on all ranks.

// The cost of exact search where it is plain without building an index, as in many dimensions; otherwise 0.
[[nodiscard]] double foreseen_exact_cycles(Transport& transport, const Setting& setting,
                                           std::size_t own_rows);
// The cost that an exact shard's trials found.
[[nodiscard]] double tried_exact_cycles(Transport& transport, const Shard& shard);

// Whether an approximate graph can be expected to cost clearly less than that.
[[nodiscard]] bool approximation_may_pay(double exact_cycles, const Setting& setting);

}  // namespace rankcover
