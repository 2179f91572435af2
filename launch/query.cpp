#include "launch/query.h"

#include <fmt/format.h>

#include "launch/progress.h"
#include "launch/report.h"

namespace rankcover {

void run(const Context& context, const QueryCommand& command) {
  QueryRequest request = command.request;
  request.search.seed = context.options.seed;
  request.queries.columns = command.query_columns.value_or(request.source.columns);
  request.batch_bytes = std::min(request.batch_bytes, context.share.memory_bytes / 8);
  const bool piped = is_standard_output(request.output.path);
  check_report(context.transport, command.report,
               {request.source.files.front(), request.source.files.front() / "manifest.json",
                request.queries.files.front(), request.output.path});

  // Under mpirun, a bar would be drawn among the answers.
  Progress progress(context.transport.rank() == 0 && !context.options.quiet && !piped);
  const QueryOutcome outcome = run_query_job(context.transport, request, progress);
  const JobSummary& summary = outcome.summary;
  publish(context, command.report,
          {outcome.search, summary, progress.finish(), rows_read(summary.rows, request.source, summary),
           fmt::format("Wrote {} for {} {} to {}", counted(summary.edges, "neighbour"), outcome.queries,
                       outcome.queries == 1 ? "query" : "queries",
                       piped ? "standard output" : request.output.path.string())});
}

}  // namespace rankcover
