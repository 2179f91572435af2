// The searching part of a graph job: a shard on each rank, and the merged answers of its rows.
#pragma once

#include "coordinator/job.h"
#include "coordinator/plan.h"
#include "coordinator/routing.h"
#include "coordinator/search_request.h"

namespace rankcover {

// Whether the plan should look for principal axes.
[[nodiscard]] bool wants_projection(const SearchRequest& request);

// Told the name of a step, and the fraction of it that is done.
using StepReport = std::function<void(std::string_view, double)>;

// Collective, but for shard(). The transport and the plan outlive it.
class GraphSearch {
 public:
  GraphSearch(Transport& transport, const Plan& plan, OwnedRows rows, Goal goal,
              const SearchRequest& request);

  [[nodiscard]] Shard& shard() { return shard_; }

  // The answers, from all shards, of the points that `wanted` marks, or of all if it is empty. `whole` says
  // that it is empty on every rank. A point's answer never depends on which others are wanted with it.
  [[nodiscard]] Answers answer(std::span<const std::uint8_t> wanted, bool whole, const StepReport& report);

  // Fills in what the summary says of the shard and its searches.
  void summarize(JobSummary& summary);

 private:
  Shard shard_;
  Router router_;
};

}  // namespace rankcover
