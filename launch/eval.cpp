#include "launch/eval.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "launch/progress.h"
#include "launch/report.h"

namespace rankcover {
namespace {

void print_json(const EvalOutcome& outcome) {
  using Json = nlohmann::ordered_json;
  const Accuracy& accuracy = outcome.accuracy;
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json figures{{"recall", accuracy.recall()}, {"a1", or_null(accuracy.a1())}, {"a2", or_null(accuracy.a2())}};
  outcome.judged.by_radius() ? figures["radius"] = outcome.judged.radius
                             : figures["k"] = outcome.judged.count;
  figures["rows"] = static_cast<std::uint64_t>(accuracy.rows);
  figures["short_rows"] = static_cast<std::uint64_t>(accuracy.short_rows);
  figures["unbounded_rows"] = static_cast<std::uint64_t>(accuracy.unbounded_rows);
  fmt::print("{}\n", figures.dump(2));
}

void print_text(const EvalOutcome& outcome, const EvalRequest& request) {
  const bool sampled = request.sample.has_value();
  const Accuracy& accuracy = outcome.accuracy;
  const Goal goal = outcome.judged;
  const auto rows = [](double count) { return counted(static_cast<std::uint64_t>(count), "row"); };
  const auto ratio = [](std::optional<double> value) {
    return value ? fmt::format("{:.6f}", *value) : "undefined";
  };
  fmt::print("recall: {:.6f}{}\na1:     {}\na2:     {}\n", accuracy.recall(),
             sampled ? fmt::format(" (standard error {:.4f})", accuracy.recall_error()) : "",
             ratio(accuracy.a1()), ratio(accuracy.a2()));
  fmt::print("Judged {} at {}, by {}.\n", rows(accuracy.rows),
             goal.by_radius() ? fmt::format("radius {}", goal.radius) : fmt::format("k = {}", goal.count),
             distance_in_words(request.data, request.search));
  if (accuracy.short_rows != 0)
    fmt::print("The ratios leave out {} with too few neighbours.\n", rows(accuracy.short_rows));
  if (accuracy.unbounded_rows != 0)
    fmt::print("The ratios leave out {} that missed a neighbour at distance 0.\n",
               rows(accuracy.unbounded_rows));
}

}  // namespace

void run(const Context& context, const EvalCommand& command) {
  EvalRequest request = command.request;
  request.search.seed = context.options.seed;
  request.queries.columns = command.query_columns.value_or(request.data.columns);
  const bool speaks = context.transport.rank() == 0;
  Progress progress(speaks && !context.options.quiet && !command.json);
  const EvalOutcome outcome = run_eval_job(context.transport, request, progress);
  progress.finish();
  if (speaks) command.json ? print_json(outcome) : print_text(outcome, request);
}

}  // namespace rankcover
