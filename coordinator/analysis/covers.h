// Covering balls round some sampled rows, at every scale.
#pragma once

#include "coordinator/store/shard_set.h"
#include "src/analysis/doubling.h"

namespace rankcover {

// Collective. The sample is draw_rows()'s for the seed, out of `rows` in all. Aims the shards anew.
[[nodiscard]] std::vector<DoublingScale> measure_doubling(Transport& transport, ShardSet& shards,
                                                          const Ruler& ruler, const OwnedRows& sample,
                                                          std::uint64_t rows, std::uint64_t seed);

}  // namespace rankcover
