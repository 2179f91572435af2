#include "coordinator/graph_job.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "coordinator/graph_output.h"
#include "coordinator/loading.h"
#include "coordinator/partition.h"
#include "coordinator/passes.h"
#include "coordinator/routing.h"
#include "src/core/error.h"
#include "src/distance/tfidf.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

void check_request(const GraphRequest& request, bool check_files) {
  check_metric(request.metric);
  check_index(request.index);
  if (request.k == 0) throw InputError("-k must be at least 1");
  if (!request.k && !std::isfinite(request.radius)) throw InputError("--radius must be a finite number");
  if (request.radius < 0 && request.metric.spec.name() != "dot")
    throw InputError("--radius must not be negative");
  if (!check_files) return;
  if (std::error_code missing; std::filesystem::equivalent(request.data, request.output, missing)) {
    throw InputError("{}: the output would replace the input", request.output.string());
  }
  check_graph_output(request.output);
}

// A row is searched for like any other, and taken out of its own list afterwards.
Goal goal_of(const GraphRequest& request, std::uint64_t rows) {
  if (!request.k) {
    if (rows == 0) throw InputError("{} has 0 rows", request.data.string());
    return {.radius = request.radius};
  }
  const std::uint64_t available = request.include_self || rows == 0 ? rows : rows - 1;
  if (*request.k > available) {
    throw InputError("k = {} is too large: {} has {} rows, so a row has at most {} neighbours", *request.k,
                     request.data.string(), rows, available);
  }
  return {.count = *request.k + (request.include_self ? 0 : 1)};
}

std::unique_ptr<Metric> prepare_metric(Transport& transport, const GraphRequest& request, LoadedData& data) {
  Points& points = data.rows.points;
  std::unique_ptr<Metric> metric;
  agree(transport, [&] {
    metric = make_metric(request.metric, {points.kind(), points.columns()});
    check_index_fits(request.index, *metric);
    if (request.tfidf && points.kind() != Kind::kSparse) {
      throw InputError("--tfidf needs sparse counts (LIBSVM, Matrix Market or SciPy .npz), not {} data",
                       name_of(points.kind()));
    }
    try {
      metric->prepare(points, data.rows.ids);
    } catch (const InputError& error) {
      throw InputError("{}: {}", request.data.string(), error.what());
    }
  });
  if (request.tfidf) {
    const ColumnCounts counts = merge_counts(gather_all(transport, count_columns(points)));
    agree(transport, [&] { apply_tfidf(points, counts, data.total_rows, data.rows.ids); });
  }
  metric->set_longest(std::ranges::max(gather_all(transport, metric->measure_longest(points))));
  return metric;
}

}  // namespace

GraphSummary run_graph_job(Transport& transport, const GraphRequest& request, JobObserver& observer) {
  agree(transport, [&] { check_request(request, transport.rank() == 0); });

  observer.begin_phase("read");
  LoadedData data = load_data(
      transport, request.data,
      {.columns = request.columns, .strings = metric_compares_strings(request.metric), .prefer_bytes = true});
  Goal goal;
  agree(transport, [&] { goal = goal_of(request, data.total_rows); });

  observer.begin_phase("plan");
  const std::unique_ptr<Metric> metric = prepare_metric(transport, request, data);
  GraphOutput output(transport, request.output, {data.total_rows, request.k});
  observer.hidden_files(output.hidden_files());
  const ZeroRows zero_rows(transport, data.rows, *metric, goal, data.total_rows);
  const bool project = request.index.name() != "scan" && request.index.flag("sketch").value_or(true);
  const Plan plan(transport, data.rows, *metric, project);

  observer.begin_phase("partition");
  OwnedRows owned = partition(transport, plan, std::move(data.rows));

  observer.begin_phase("build");
  Shard shard(std::move(owned), plan.setting(goal), request.index);
  Router router(transport, shard);

  const std::vector<Id> passes = plan_passes(transport, plan, shard, zero_rows, request, data.total_rows);
  for (std::size_t pass = 0; pass + 1 < passes.size(); ++pass) {
    const auto reporter = [&](std::string_view step) {
      return [&, step](double fraction) {
        observer.progress(step,
                          (static_cast<double>(pass) + fraction) / static_cast<double>(passes.size() - 1));
      };
    };
    observer.begin_phase("search");
    const std::vector<std::uint8_t> wanted = shard.points_between(passes[pass], passes[pass + 1]);
    Answers answers = shard.search_own(wanted, reporter("searching"));
    router.complete(answers, wanted, passes.size() == 2, reporter("asking other shards"));
    observer.begin_phase("write");
    output.write({shard, answers, zero_rows, request.include_self}, passes[pass], passes[pass + 1],
                 reporter("writing"));
  }
  output.commit();

  return {.input = data.description,
          .rows = data.total_rows,
          .edges = output.edges(),
          .zero_rows = zero_rows.total(),
          .index = shard.index_name(),
          .space = shard.space_name(),
          .points = shard.ids().size() + zero_rows.own().size(),
          .distance_evaluations = shard.work().evaluations};
}

}  // namespace rankcover
