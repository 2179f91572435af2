#include "coordinator/accuracy/recall_watch.h"

#include "coordinator/collectives.h"

namespace rankcover {

// A check costs some hundreds of exact searches, so checks grow rarer, but never stop: a stream may drift.
void RecallWatch::observe(Transport& transport, std::span<Shard* const> shards, Goal& goal,
                          const SearchRequest& request, const Points& queries) {
  constexpr std::uint64_t kLongestUnchecked = 1 << 16;
  const auto count = sum_over_ranks<std::uint64_t>(transport, queries.size());
  seen_ += count;
  if (seen_ + kFewestToJudge <= next_check_) return;
  const bool gathering = count < kFewestToJudge;
  if (gathering && queries.size() != 0) recent_.append(queries);
  if (gathering && sum_over_ranks(transport, recent_.size()) < kFewestToJudge) return;
  const Accuracy accuracy = follow_queries(transport, shards, goal, request, gathering ? recent_ : queries);
  if (!std::exchange(checked_, true)) measured_.emplace();
  *measured_ += accuracy;
  recent_ = {};
  next_check_ = seen_ + std::min(16 * seen_, kLongestUnchecked);
}

void RecallWatch::summarize(JobSummary& summary) const {
  if (!measured_) return;
  summary.recall = measured_->recall();
  summary.recall_of_queries = checked_;
  summary.recall_rows = static_cast<std::uint64_t>(measured_->rows);
}

}  // namespace rankcover
