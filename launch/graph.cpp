#include "launch/graph.h"

#include <fmt/format.h>

#include "launch/forecast.h"
#include "launch/progress.h"
#include "launch/report.h"
#include "launch/signals.h"

namespace rankcover {

void run(const Context& context, const GraphCommand& command) {
  GraphRequest request = command.request;
  request.search.seed = context.options.seed;
  request.memory_bytes = context.share.memory_bytes;
  // Memory that nobody set aside for the job is shared with whatever else runs.
  request.neighbors_per_pass =
      request.memory_bytes / (context.share.memory_reserved ? 1 : 4) / sizeof(Neighbor);
  request.checkpoint.stop_requested = stop_requested;
  std::vector<std::filesystem::path> files = request.input.files;
  files.push_back(request.output.path);
  check_report(context.transport, command.report, files);

  Progress progress(context.transport.rank() == 0 && !context.options.quiet);
  const JobSummary summary = run_graph_job(context.transport, request, progress);
  if (request.dry_run) return print_forecast(context, request, summary, command.report.json);
  publish(context, command.report,
          {request.search, summary, progress.finish(), rows_read(summary.rows, request.input, summary),
           fmt::format("Wrote {} to {}", counted(summary.edges, "edge"), request.output.path.string())});
}

}  // namespace rankcover
