#include "coordinator/graph_search.h"

#include "coordinator/accuracy/calibration.h"
#include "coordinator/accuracy/worth.h"
#include "coordinator/collectives.h"
#include "coordinator/descent/descent.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

bool chooses_by_recall(const SearchRequest& request) {
  return request.index.name() == kAutoIndex && request.recall.value_or(1) < 1;
}

Goal with_epsilon(Goal goal, double epsilon) {
  goal.epsilon = epsilon;
  return goal;
}

// Where exact search is plainly slow, `auto` does not build its index first.
SearchRequest with_first_index(SearchRequest request, double exact_cycles, const Setting& setting) {
  if (chooses_by_recall(request) && approximation_may_pay(exact_cycles, setting))
    request.index = likeliest_approximate_index(setting.metric, setting.goal, true);
  return request;
}

}  // namespace

bool wants_projection(const SearchRequest& request) {
  return request.index.name() != "scan" && request.index.flag("sketch").value_or(true);
}

double search_bytes_per_row(const SearchRequest& request, double row_bytes, std::size_t columns) {
  if (request.index.name() == kAutoIndex && !chooses_by_recall(request)) return 0;
  const IndexEntry& entry = find_index(chooses_by_recall(request) ? "descent" : request.index.name());
  return entry.bytes_per_row({request.index, row_bytes, columns, request.k.value_or(0)});
}

GraphSearch::GraphSearch(Transport& transport, const Plan& plan, OwnedRows rows, Goal goal,
                         const SearchRequest& request, RoundKeeper* rounds)
    : transport_(transport),
      rounds_(rounds),
      goal_(with_epsilon(goal, request.epsilon)),
      automatic_(chooses_by_recall(request)),
      budget_(automatic_ ? foreseen_exact_cycles(transport, plan.setting(goal_), rows.ids.size())
                         : kInfinity),
      request_(with_first_index(request, budget_, plan.setting(goal_))),
      shard_(std::move(rows), plan.setting(goal_), {request_.index, request.seed}) {
  if (automatic_ && !is_approximate(request_.index)) {
    budget_ = tried_exact_cycles(transport, shard_);
    if (approximation_may_pay(budget_, shard_.setting()))
      use_index(likeliest_approximate_index(shard_.setting().metric, goal_, true));
  }
  if (!is_approximate(request_.index)) return;
  descent_due_ = find_index(request_.index.name()).graph_only;
  if (!descent_due_) calibrate_shards();
}

void GraphSearch::use_index(const Spec& index) {
  router_.reset();
  request_.index = index;
  shard_.aim(goal_);
  shard_.reindex({index, request_.seed});
}

void GraphSearch::calibrate_shards() {
  const std::array shards{&shard_};
  const Calibration calibration = calibrate(transport_, shards, goal_, request_);
  if (calibration.cycles_per_query > budget_) return use_index(Spec(kAutoIndex));
  Goal goal = goal_;
  goal.effort = effort_ = calibration.effort;
  measured_ = measure_recall(transport_, shards, goal, request_);
}

void GraphSearch::run_descent(const StepReport& report) {
  descent_due_ = false;
  draft_.emplace(transport_, shard_);
  const DescentOutcome outcome = descend(*draft_, shard_, request_, budget_, rounds_,
                                         [&](double fraction) { report("descending", fraction); });
  if (outcome.reached) {
    effort_ = static_cast<double>(outcome.rounds);
    const std::array shards{&shard_};
    const RecallSample sample = measuring_sample(transport_, shards, goal_, request_);
    measured_ = sample.judge(draft_->answers_of(sample.points()));
    return;
  }
  shard_.count(draft_->work);
  draft_.reset();
  if (automatic_) return use_index(Spec(kAutoIndex));
  measured_.emplace();
  fallback_rows_ = shard_.ids().size();
}

Answers GraphSearch::search_shards(std::span<const std::uint8_t> wanted, bool whole,
                                   const StepReport& report) {
  if (!router_) router_.emplace(transport_, shard_);
  const std::uint64_t earlier = shard_.work().fallback_rows;
  Answers answers = shard_.search_own(wanted, [&](double fraction) { report("searching", fraction); });
  fallback_rows_ += shard_.work().fallback_rows - earlier;
  router_->complete(answers, wanted, whole,
                    [&](double fraction) { report("asking other shards", fraction); });
  return answers;
}

Answers GraphSearch::answer_from_draft(std::span<const std::uint8_t> wanted, const StepReport& report) {
  Buffer<Row> points;
  std::ranges::copy_if(draft_->order, std::back_inserter(points),
                       [&](Row point) { return wanted.empty() || wanted[point] != 0; });
  Answers answers = draft_->answers(points);

  std::erase_if(points, [&](Row point) { return draft_->is_full(point); });
  if (on_all_ranks(transport_, points.empty())) return answers;
  std::vector<std::uint8_t> unfilled(draft_->size());
  for (const Row point : points) unfilled[point] = 1;
  const Answers scanned = search_shards(unfilled, false, report);
  for (const Row point : points) answers.set(point, scanned[point]);
  fallback_rows_ += points.size();
  return answers;
}

Answers GraphSearch::answer(std::span<const std::uint8_t> wanted, bool whole, const StepReport& report) {
  if (descent_due_) run_descent(report);
  return draft_ ? answer_from_draft(wanted, report) : search_shards(wanted, whole, report);
}

void GraphSearch::summarize(JobSummary& summary) {
  summary.index = shard_.index_name();
  summary.space = shard_.space_name();
  summary.points += shard_.ids().size();
  summary.distance_evaluations += shard_.work().evaluations + (draft_ ? draft_->work.evaluations : 0);
  summary.fallback_rows = fallback_rows_;
  summary.effort = effort_;
  if (!measured_) return;
  summary.recall = measured_->recall();
  summary.recall_rows = static_cast<std::uint64_t>(measured_->rows);
}

}  // namespace rankcover
