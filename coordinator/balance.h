// Finding out whether shards of equal size have unequal work, and where the work lies.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

// Collective. Counts the work of some of the shard's own queries. If the busiest rank has much more than the
// mean, returns a weight for each row, such that equal shares of them even the work out and are at most
// `most_growth` times the mean number of rows.
[[nodiscard]] std::optional<std::vector<float>> weigh_uneven_rows(Transport& transport, Shard& shard,
                                                                  double most_growth);

}  // namespace rankcover
