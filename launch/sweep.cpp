#include "launch/sweep.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "coordinator/accuracy/calibration.h"
#include "coordinator/analysis/text_output.h"
#include "launch/progress.h"
#include "launch/report.h"
#include "launch/shell_words.h"
#include "src/analysis/sweep_page.h"
#include "src/core/parallel.h"
#include "src/io/text/cells.h"

namespace rankcover {
namespace {

nlohmann::ordered_json sweep_results(const SweepFigures& figures) {
  using nlohmann::ordered_json;
  const auto or_null = [](std::optional<double> value) {
    return value ? ordered_json(*value) : ordered_json();
  };
  ordered_json results = ordered_json::array();
  for (const IndexCurve& curve : figures.curves) {
    for (const Tradeoff& point : curve.points) {
      results.push_back({{"index", curve.index},
                         {"setting", point.exact() ? "exact" : point.setting},
                         {"builds", curve.builds},
                         {"build_seconds", curve.build_seconds},
                         {"query_seconds", point.seconds},
                         {"distance_evaluations", point.evaluations},
                         {"memory_bytes", std::llround(curve.memory_bytes)},
                         {"recall", point.accuracy.recall()},
                         {"recall_error", point.recall_error},
                         {"a1", or_null(point.accuracy.a1())},
                         {"a2", or_null(point.accuracy.a2())},
                         {"scanned", point.scanned}});
    }
  }
  return results;
}

std::string as_table(const nlohmann::ordered_json& results, char separator) {
  std::string text;
  for (const auto& column : results.front().items()) text += column.key() + separator;
  for (const auto& result : results) {
    text.back() = '\n';
    for (const auto& value : result) {
      if (value.is_string()) spell_cell(value.get<std::string>(), text);
      if (value.is_number()) spell_number(value.get<double>(), text);
      text += separator;
    }
  }
  text.back() = '\n';
  return text;
}

// The user did not name this file, so it may replace only an earlier sweep's.
bool is_free_for_figures(const std::filesystem::path& table) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(table, missing)) return true;
  return Source(table).peek(64).starts_with("index,setting,builds,");
}

SweepStory tell_sweep(const Context& context, const SweepRequest& request, const SweepOutcome& outcome) {
  const std::size_t ranks = context.transport.size();
  const SearchRequest& search = request.search;
  const double recall = search.recall.value_or(kUsualRecall);
  // An effort is worth most with the shards that it was measured on.
  const std::string program = ranks == 1 ? "rankcover" : fmt::format("mpirun -n {} rankcover", ranks);
  const std::string options = fmt::format("-k {}{}", *search.k, shell_options(request.input, search));
  const std::string files = shell_files(request.input.files);
  const std::string chosen = quickest_for(outcome.figures, recall).point->options;
  // `query` takes one file or a saved index.
  const std::string query =
      request.input.files.size() == 1
          ? fmt::format("{} query {} QUERIES {} {} -o answers.npz", program, files, options, chosen)
          : fmt::format("{0} build {1} {2} {3} -o index && {0} query index QUERIES {2} {4} -o answers.npz",
                        program, files, options, chosen.substr(0, chosen.find(" --epsilon")), chosen);
  return {
      .file = request.input.name(),
      .about = fmt::format(
          "Found the {} nearest of {} ({}) by {}, for {} of them, using {} of {}{}.", *search.k,
          counted(outcome.summary.rows, "row"), outcome.summary.input,
          distance_in_words(request.input, search), outcome.queries, counted(ranks, "rank"),
          counted(thread_count(), "thread"),
          request.builds == 1 ? "" : fmt::format(" and {} builds of each approximate index", request.builds)),
      .recall = recall,
      .query_command = query,
      .graph_command = fmt::format("{} graph {} {}{} -o graph.npz", program, files, options,
                                   recall == 1 ? "" : fmt::format(" --recall {}", recall))};
}

}  // namespace

void run(const Context& context, const SweepCommand& command) {
  Transport& transport = context.transport;
  SweepRequest request = command.request;
  request.search.seed = context.options.seed;
  request.memory_bytes = context.share.memory_bytes;
  std::filesystem::path table = command.table;
  if (table.empty() && !is_standard_output(command.page)) {
    table = std::filesystem::path(command.page).replace_extension(".csv");
    agree(transport, [&] {
      if (table == command.page || !is_free_for_figures(table))
        throw InputError("the figures would replace {}; give --csv another name", table.string());
    });
  }
  check_report(transport, command.report, request.input.files, {command.page, table});
  const bool first = transport.rank() == 0;
  const bool speaks = first && !is_standard_output(command.page) && !is_standard_output(table);
  Progress progress(speaks && !context.options.quiet && !command.report.json);
  TextOutputs outputs(transport, {command.page, table}, request.input.files, progress);

  const SweepOutcome outcome = run_sweep_job(transport, request, progress);
  const SweepFigures& figures = outcome.figures;
  const SweepStory story = tell_sweep(context, request, outcome);
  const nlohmann::ordered_json results = sweep_results(figures);
  progress.begin_phase("write");
  outputs.append(command.page, first ? sweep_page(figures, story) : "");
  if (!table.empty()) outputs.append(table, first ? as_table(results, separator_for(table)) : "");
  outputs.commit();

  const Recommendation choice = quickest_for(figures, story.recall);
  const nlohmann::ordered_json summary{{"k", *request.search.k},
                                       {"queries", outcome.queries},
                                       {"wanted_recall", story.recall},
                                       {"options", choice.point->options},
                                       {"query_command", story.query_command},
                                       {"graph_command", story.graph_command},
                                       {"results", results},
                                       {"skipped", figures.skipped}};
  // No one search was asked for that recall.
  SearchRequest search = request.search;
  search.recall.reset();
  publish(context, command.report,
          {.search = search,
           .summary = outcome.summary,
           .seconds = progress.finish(),
           .figures = summary.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)});
  if (!speaks || command.report.json || context.options.quiet) return;
  fmt::print("{}\n\n{}\n", story.about, best_settings(figures, story.recall).plain());
  for (const std::string& reason : figures.skipped) fmt::print("{}\n", reason);
  fmt::print(
      "For a recall of {}, the quickest queries came from {}:\n  {}\nFor the neighbours of every row:\n  "
      "{}\n",
      story.recall, describe_choice(figures, choice), story.query_command, story.graph_command);
  fmt::print("Wrote {} and {}.\n", command.page.string(), table.string());
}

}  // namespace rankcover
