#include "coordinator/graph_search.h"

namespace rankcover {

bool wants_projection(const SearchRequest& request) {
  return request.index.name() != "scan" && request.index.flag("sketch").value_or(true);
}

GraphSearch::GraphSearch(Transport& transport, const Plan& plan, OwnedRows rows, Goal goal,
                         const SearchRequest& request)
    : shard_(std::move(rows), plan.setting(goal), {request.index, request.seed}),
      router_(transport, shard_) {}

Answers GraphSearch::answer(std::span<const std::uint8_t> wanted, bool whole, const StepReport& report) {
  Answers answers = shard_.search_own(wanted, [&](double fraction) { report("searching", fraction); });
  router_.complete(answers, wanted, whole, [&](double fraction) { report("asking other shards", fraction); });
  return answers;
}

void GraphSearch::summarize(JobSummary& summary) {
  summary.index = shard_.index_name();
  summary.space = shard_.space_name();
  summary.points += shard_.ids().size();
  summary.distance_evaluations += shard_.work().evaluations;
}

}  // namespace rankcover
