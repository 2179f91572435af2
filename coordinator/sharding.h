// From rows as they were read to shards with even work.
#pragma once

#include "coordinator/graph_search.h"

namespace rankcover {

struct ShardingOptions {
  RoundKeeper* rounds = nullptr;
  // How many times the mean number of rows a shard may get, for the sake of even work.
  double most_growth = kInfinity;
  // Told "partition" and "build", twice over if the shards are rebalanced.
  std::function<void(std::string_view)> begin_phase;
};

// Collective.
[[nodiscard]] std::unique_ptr<GraphSearch> build_shards(Transport& transport, const Plan& plan,
                                                        OwnedRows rows, Goal goal,
                                                        const SearchRequest& request,
                                                        const ShardingOptions& options);

}  // namespace rankcover
