#include "coordinator/sharding.h"

#include "coordinator/balance.h"
#include "coordinator/partition.h"

namespace rankcover {

std::unique_ptr<GraphSearch> build_shards(Transport& transport, const Plan& plan, OwnedRows rows, Goal goal,
                                          const SearchRequest& request, const ShardingOptions& options) {
  const auto build = [&](OwnedRows owned) {
    options.begin_phase("build");
    return std::make_unique<GraphSearch>(transport, plan, std::move(owned), goal, request, options.rounds);
  };
  options.begin_phase("partition");
  std::unique_ptr<GraphSearch> search = build(partition(transport, plan, std::move(rows)));
  // An approximate result depends on the shards, which must then not depend on the memory.
  if (transport.size() == 1 || is_approximate(request) || !regions_prune(plan)) return search;
  const auto weights = weigh_uneven_rows(transport, search->shard(), options.most_growth);
  if (!weights) return search;

  options.begin_phase("partition");
  const Work spent = search->shard().work();
  OwnedRows uneven = search->shard().copy_rows();
  search.reset();
  search = build(partition_by_weight(transport, plan, std::move(uneven), *weights));
  search->shard().count(spent);
  return search;
}

}  // namespace rankcover
