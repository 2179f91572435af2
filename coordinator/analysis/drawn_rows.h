// Copies of some of a shard set's rows, wherever they lie. Rows without direction are in no shard.
#pragma once

#include "coordinator/store/shard_set.h"
#include "src/core/random.h"

namespace rankcover {

// A row's place in a seed's shuffle of all rows.
[[nodiscard]] inline std::uint64_t lot_of(std::uint64_t seed, Id id) { return RandomStream(seed, id).bits(); }

// These are collective, and take the shards of a data file, of which each rank has one.

// The first `count` rows of the shuffle, in its order, on every rank. They do not depend on the rank count.
[[nodiscard]] OwnedRows draw_rows(Transport& transport, const ShardSet& shards, std::size_t count,
                                  std::uint64_t seed);
// Each rank gets the rows with the ids that it gives, in that order.
[[nodiscard]] Points fetch_stored(Transport& transport, const ShardSet& shards, const std::vector<Id>& ids);

// Those of the first `count` rows that fall to this rank when they are dealt out in turn.
[[nodiscard]] OwnedRows deal_rows(const Transport& transport, const OwnedRows& rows, std::size_t count);

}  // namespace rankcover
