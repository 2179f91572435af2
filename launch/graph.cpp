#include "launch/graph.h"

#include <fmt/core.h>

#include "launch/progress.h"
#include "launch/report.h"

namespace rankcover {

void run(const Context& context, const GraphCommand& command) {
  GraphRequest request = command.request;
  request.search.seed = context.options.seed;
  request.neighbors_per_pass = context.share.memory_bytes / 4 / sizeof(Neighbor);
  std::vector<std::filesystem::path> files = request.input.files;
  files.push_back(request.output.path);
  check_report(context.transport, command.report, files);

  Progress progress(context.transport.rank() == 0 && !context.options.quiet);
  const JobSummary summary = run_graph_job(context.transport, request, progress);
  publish(
      context, command.report,
      {request.search, summary, progress.finish(),
       fmt::format("Read {} from {} ({})", counted(summary.rows, "row"), request.input.name(), summary.input),
       fmt::format("Wrote {} to {}", counted(summary.edges, "edge"), request.output.path.string())});
}

}  // namespace rankcover
