#include "coordinator/graph_steps.h"

#include "coordinator/checkpoint/resumable_search.h"
#include "coordinator/collectives.h"
#include "coordinator/preparation.h"
#include "coordinator/sharding.h"
#include "src/core/error.h"

namespace rankcover {
namespace {

// A row is searched for like any other, and taken out of its own list afterwards.
Goal goal_of(const GraphRequest& request, const LoadedData& data) {
  const std::uint64_t rows = data.total_rows;
  if (!request.search.k) {
    if (rows == 0) throw InputError("{} has 0 rows", data.name);
    return {.radius = request.search.radius};
  }
  const std::uint64_t available = request.include_self || rows == 0 ? rows : rows - 1;
  if (*request.search.k > available) {
    throw InputError("k = {} is too large: {} has {} rows, so a row has at most {} neighbours",
                     *request.search.k, data.name, rows, available);
  }
  return {.count = *request.search.k + (request.include_self ? 0 : 1)};
}

// What the steps of one job share.
struct GraphSteps {
  Transport& transport;
  const GraphRequest& request;
  Checkpoint* checkpoint;
  GraphReceiver& receiver;
  JobObserver& observer;

  void begin_phase(std::string_view phase) const {
    if (checkpoint != nullptr) checkpoint->stop_if_requested();
    observer.begin_phase(phase);
  }

  // Returns whether that was possible, and the receiver wanted it.
  [[nodiscard]] bool stream(Shard& shard, const Schedule& schedule, std::uint64_t total_rows) const {
    if (transport.size() != 1 || !request.search.k || is_approximate(request.search) ||
        checkpoint != nullptr || shard.points().size() != total_rows)
      return false;
    return receiver.take_as_found(schedule, [&](const TakeRows& take) {
      begin_phase("search");
      stream_rows(shard, request.include_self, take,
                  [&](double fraction) { observer.progress("searching", fraction); });
      shard.drop_index();
    });
  }

  // Returns the number of rows that a checkpoint had finished.
  std::uint64_t search_and_deliver(GraphSearch& search, std::span<const Pass> passes,
                                   const ZeroRows& zero_rows) const {
    const Shard& shard = search.shard();
    std::optional<ResumableSearch> resumable;
    if (checkpoint != nullptr)
      resumable.emplace(transport, search, !is_approximate(request.search), *checkpoint, observer);
    for (std::size_t number = 0; number < passes.size(); ++number) {
      const Pass& pass = passes[number];
      const StepReport report = [&](std::string_view step, double fraction) {
        observer.progress(step,
                          (static_cast<double>(number) + fraction) / static_cast<double>(passes.size()));
      };
      const auto answer_at_once = [&] {
        std::vector<std::uint8_t> wanted = shard.points_between(pass.begin, pass.end);
        if (!pass.whole) wanted.resize(shard.points().size(), 1);
        return search.answer(wanted, pass.whole, report);
      };
      begin_phase("search");
      const Answers answers = resumable ? resumable->answer(pass, report) : answer_at_once();
      if (resumable) resumable->save_if_due(answers, /*forced=*/number + 1 < passes.size());
      if (number + 1 == passes.size()) search.shard().drop_index();
      observer.begin_phase("write");
      receiver.take({shard, answers, zero_rows, request.include_self}, pass.begin, pass.end,
                    [&](double fraction) {
                      report("writing", fraction);
                      if (resumable) resumable->save_if_due(answers);
                    });
    }
    return resumable ? resumable->resumed_rows() : 0;
  }
};

}  // namespace

JobSummary run_graph_steps(Transport& transport, const GraphRequest& request, LoadedData data,
                           MemoryBudget& memory, Checkpoint* checkpoint, GraphReceiver& receiver,
                           JobObserver& observer) {
  const GraphSteps steps{transport, request, checkpoint, receiver, observer};
  Goal goal;
  agree(transport, [&] { goal = goal_of(request, data); });
  if (checkpoint != nullptr) checkpoint->identify_input(data);

  observer.begin_phase("plan");
  const std::unique_ptr<Metric> metric = prepare_metric(transport, request.search, data);
  memory.check_rows(data.rows, data.total_rows);
  receiver.open(data);
  const ZeroRows zero_rows(transport, data.rows, *metric, goal, data.total_rows);
  const Plan plan(transport, data.rows, *metric, wants_projection(request.search));

  const std::unique_ptr<GraphSearch> search =
      build_shards(transport, plan, std::move(data.rows), goal, request.search,
                   {.rounds = checkpoint,
                    // Moving rows a second time takes room of its own.
                    .most_growth = memory.spare_factor() / 1.5,
                    .begin_phase = [&](std::string_view phase) { steps.begin_phase(phase); }});
  const Schedule schedule =
      plan_passes(transport, plan, search->shard(), zero_rows, request, memory, data.total_rows);

  JobSummary summary;
  if (!request.dry_run) {
    receiver.expect(schedule);
    if (!steps.stream(search->shard(), schedule, data.total_rows))
      summary.resumed_rows = steps.search_and_deliver(*search, schedule.passes, zero_rows);
  }
  summary.input = data.description;
  summary.rows = data.total_rows;
  summary.zero_rows = zero_rows.total();
  summary.forecast = {
      .passes = schedule.passes.size(), .edges = schedule.edges, .peak_bytes = schedule.peak_bytes};
  summary.points = zero_rows.own().size();
  search->summarize(summary);
  return summary;
}

}  // namespace rankcover
