#include "coordinator/graph_job.h"

#include "coordinator/collectives.h"
#include "coordinator/graph_search.h"
#include "coordinator/partition.h"
#include "coordinator/passes.h"
#include "coordinator/preparation.h"
#include "src/core/error.h"

namespace rankcover {
namespace {

// A row is searched for like any other, and taken out of its own list afterwards.
Goal goal_of(const GraphRequest& request, std::uint64_t rows) {
  if (!request.search.k) {
    if (rows == 0) throw InputError("{} has 0 rows", request.input.name());
    return {.radius = request.search.radius};
  }
  const std::uint64_t available = request.include_self || rows == 0 ? rows : rows - 1;
  if (*request.search.k > available) {
    throw InputError("k = {} is too large: {} has {} rows, so a row has at most {} neighbours",
                     *request.search.k, request.input.name(), rows, available);
  }
  return {.count = *request.search.k + (request.include_self ? 0 : 1)};
}

}  // namespace

JobSummary run_graph_job(Transport& transport, const GraphRequest& request, JobObserver& observer) {
  agree(transport, [&] {
    check_search(request.search);
    if (transport.rank() == 0) check_output(request.output, request.input);
  });

  observer.begin_phase("read");
  LoadedData data =
      load_data(transport, request.input,
                {.strings = metric_compares_strings(request.search.metric), .prefer_bytes = true});
  Goal goal;
  agree(transport, [&] { goal = goal_of(request, data.total_rows); });

  observer.begin_phase("plan");
  const std::unique_ptr<Metric> metric = prepare_metric(transport, request.search, data);
  GraphOutput output(transport, request.output,
                     {.shape = {data.total_rows, request.search.k},
                      .search = request.search,
                      .data = data,
                      .include_self = request.include_self});
  observer.hidden_files(output.hidden_files());
  const ZeroRows zero_rows(transport, data.rows, *metric, goal, data.total_rows);
  const Plan plan(transport, data.rows, *metric, wants_projection(request.search));

  observer.begin_phase("partition");
  OwnedRows owned = partition(transport, plan, std::move(data.rows));

  observer.begin_phase("build");
  GraphSearch search(transport, plan, std::move(owned), goal, request.search);
  Shard& shard = search.shard();

  const std::vector<Id> passes = plan_passes(transport, plan, shard, zero_rows, request, data.total_rows);
  for (std::size_t pass = 0; pass + 1 < passes.size(); ++pass) {
    const StepReport report = [&](std::string_view step, double fraction) {
      observer.progress(step,
                        (static_cast<double>(pass) + fraction) / static_cast<double>(passes.size() - 1));
    };
    observer.begin_phase("search");
    const std::vector<std::uint8_t> wanted = shard.points_between(passes[pass], passes[pass + 1]);
    const Answers answers = search.answer(wanted, passes.size() == 2, report);
    observer.begin_phase("write");
    output.write({shard, answers, zero_rows, request.include_self}, passes[pass], passes[pass + 1],
                 [&](double fraction) { report("writing", fraction); });
  }
  output.commit();

  JobSummary summary;
  summary.input = data.description;
  summary.rows = data.total_rows;
  summary.edges = output.edges();
  summary.zero_rows = zero_rows.total();
  summary.points = zero_rows.own().size();
  search.summarize(summary);
  return summary;
}

}  // namespace rankcover
