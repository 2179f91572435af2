#include "launch/label.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "launch/progress.h"
#include "launch/report.h"

namespace rankcover {
namespace {

std::string label_account(const LabelRequest& request, const LabelOutcome& outcome) {
  const std::uint64_t reached = outcome.summary.rows - outcome.given_rows - outcome.unreached_rows;
  std::string account = fmt::format("Spread {} from {} to {} more", counted(outcome.labels, "label"),
                                    counted(outcome.given_rows, "row"), reached);
  if (request.method != LabelMethod::kBestmatch)
    account += fmt::format(" in {}", counted(outcome.iterations, "iteration"));
  account += outcome.settled ? ".\n" : ", before the scores had settled; raise --iterations.\n";
  if (outcome.given_rows == outcome.summary.rows)
    account += "Every row had a label already. For a row that has none, leave it empty; -1 is a label.\n";
  if (outcome.unreached_rows != 0) {
    account += fmt::format("Left {} blank, which no label reached; a larger -k joins more rows.\n",
                           counted(outcome.unreached_rows, "row"));
  }
  return account + "Wrote " +
         (is_standard_output(request.output) ? "standard output" : request.output.string());
}

}  // namespace

void run(const Context& context, const LabelCommand& command) {
  LabelRequest request = command.request;
  GraphRequest& graph = request.graph;
  std::vector<std::filesystem::path> inputs = graph.input.files;
  inputs.push_back(request.graph_file);
  check_report(context.transport, command.report, inputs, {request.output});
  request.labels = graph.input.files.back();
  graph.input.files.pop_back();
  graph.search.seed = context.options.seed;
  graph.memory_bytes = context.share.memory_bytes;

  Progress progress(context.transport.rank() == 0 && !context.options.quiet &&
                    !is_standard_output(request.output));
  const LabelOutcome outcome = run_label_job(context.transport, request, progress);
  const JobSummary& summary = outcome.summary;
  const nlohmann::ordered_json figures{{"labels", outcome.labels},
                                       {"labelled_rows", outcome.given_rows},
                                       {"unreached_rows", outcome.unreached_rows},
                                       {"iterations", outcome.iterations},
                                       {"settled", outcome.settled}};
  std::string opening = rows_read(summary.rows, graph.input, summary);
  if (!outcome.searched)
    opening += fmt::format(" and {} from {}", counted(summary.edges, "edge"), request.graph_file.string());
  publish(context, command.report,
          {.search = graph.search,
           .summary = summary,
           .seconds = progress.finish(),
           .opening = opening,
           .closing = label_account(request, outcome),
           .figures = figures.dump()});
}

}  // namespace rankcover
