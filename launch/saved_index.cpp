#include "launch/saved_index.h"

#include <fmt/format.h>

#include "coordinator/store/index_jobs.h"
#include "coordinator/store/manifest.h"
#include "launch/progress.h"
#include "launch/report.h"

namespace rankcover {
namespace {

// `job` takes a Progress, and `opening` the outcome.
template <class Job, class Opening>
void run_index_job(const Context& context, const ReportOptions& report, const std::filesystem::path& folder,
                   std::vector<std::filesystem::path> inputs, const Job& job, const Opening& opening) {
  inputs.insert(inputs.end(), {folder, folder / kManifestName});
  check_report(context.transport, report, inputs);
  Progress progress(context.transport.rank() == 0 && !context.options.quiet);
  const IndexOutcome outcome = job(progress);
  publish(context, report,
          {outcome.search, outcome.summary, progress.finish(), opening(outcome),
           fmt::format("Wrote {} of {}{} to {}, which holds {}", outcome.written_shards,
                       counted(outcome.shards, "shard"),
                       outcome.cut_anew && outcome.shards > 1 ? ", cut anew," : "", folder.string(),
                       counted(outcome.summary.rows, "row")),
           false});
}

}  // namespace

void run(const Context& context, const BuildCommand& command) {
  SearchRequest search = command.search;
  search.seed = context.options.seed;
  run_index_job(
      context, command.report, command.folder, command.input.files,
      [&](Progress& progress) {
        return build_index(context.transport, command.input, search, command.shards, command.folder,
                           progress);
      },
      [&](const IndexOutcome& outcome) {
        return rows_read(outcome.changed_rows, command.input, outcome.summary);
      });
}

void run(const Context& context, const AddCommand& command) {
  run_index_job(
      context, command.report, command.folder, command.input.files,
      [&](Progress& progress) {
        return add_to_index(context.transport, command.folder, command.input, progress);
      },
      [&](const IndexOutcome& outcome) {
        const std::string read = rows_read(outcome.changed_rows, command.input, outcome.summary);
        if (outcome.changed_rows <= 1)
          return outcome.changed_rows == 0 ? read
                                           : fmt::format("{}; its id is {}", read, outcome.first_new_id);
        return fmt::format("{}; their ids are {} to {}", read, outcome.first_new_id,
                           outcome.first_new_id + outcome.changed_rows - 1);
      });
}

void run(const Context& context, const RemoveCommand& command) {
  run_index_job(
      context, command.report, command.folder, {command.ids},
      [&](Progress& progress) {
        return remove_from_index(context.transport, command.folder, command.ids, progress);
      },
      [&](const IndexOutcome& outcome) {
        return fmt::format("Removed {} listed in {}", counted(outcome.changed_rows, "row"),
                           command.ids.string());
      });
}

}  // namespace rankcover
