// The searching part of a graph job: a shard on each rank, and the merged answers of its rows.
#pragma once

#include "coordinator/checkpoint/rounds.h"
#include "coordinator/descent/draft.h"
#include "coordinator/job.h"
#include "coordinator/plan.h"
#include "coordinator/routing.h"
#include "coordinator/search_request.h"
#include "src/analysis/accuracy.h"

namespace rankcover {

// Whether the plan should look for principal axes.
[[nodiscard]] bool wants_projection(const SearchRequest& request);
// What a search holds at its peak beyond the rows, an exact index and the answers.
[[nodiscard]] double search_bytes_per_row(const SearchRequest& request, double row_bytes,
                                          std::size_t columns);

// Told the name of a step, and the fraction of it that is done.
using StepReport = std::function<void(std::string_view, double)>;

// Collective, but for shard(). The arguments outlive it.
class GraphSearch {
 public:
  GraphSearch(Transport& transport, const Plan& plan, OwnedRows rows, Goal goal, const SearchRequest& request,
              RoundKeeper* rounds = nullptr);

  [[nodiscard]] Shard& shard() { return shard_; }

  // The answers, from all shards, of the points that `wanted` marks, or of all if it is empty. `whole` says
  // that it is empty on every rank. Except under an epsilon, a point's answer never depends on which others
  // are wanted with it.
  [[nodiscard]] Answers answer(std::span<const std::uint8_t> wanted, bool whole, const StepReport& report);

  // Fills in what the summary says of the shard and its searches.
  void summarize(JobSummary& summary);

 private:
  void use_index(const Spec& index);
  void calibrate_shards();
  void run_descent(const StepReport& report);
  [[nodiscard]] Answers search_shards(std::span<const std::uint8_t> wanted, bool whole,
                                      const StepReport& report);
  [[nodiscard]] Answers answer_from_draft(std::span<const std::uint8_t> wanted, const StepReport& report);

  Transport& transport_;
  RoundKeeper* rounds_;
  Goal goal_;
  bool automatic_;
  // Counted cycles for each row, past which exact search is the better choice.
  double budget_ = kInfinity;
  SearchRequest request_;  // With the index that is in use.
  Shard shard_;
  std::optional<Router> router_;
  bool descent_due_ = false;
  std::optional<Draft> draft_;
  std::optional<Accuracy> measured_;
  double effort_ = 0;
  std::uint64_t fallback_rows_ = 0;
};

}  // namespace rankcover
