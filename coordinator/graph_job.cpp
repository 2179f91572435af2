#include "coordinator/graph_job.h"

#include "coordinator/checkpoint/resumable_search.h"
#include "coordinator/collectives.h"
#include "coordinator/passes.h"
#include "coordinator/preparation.h"
#include "coordinator/sharding.h"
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

// Hosts that each have their own file at a path would read parts of different data.
void check_same_input(Transport& transport, const InputRequest& input) {
  std::vector<std::uintmax_t> sizes;
  sizes.reserve(input.files.size());
  std::error_code not_a_file;
  for (const std::filesystem::path& file : input.files)
    sizes.push_back(std::filesystem::file_size(file, not_a_file));
  const std::vector<std::uintmax_t> first = broadcast(transport, sizes);
  agree(transport, [&] {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] != first[i] && std::max(sizes[i], first[i]) != static_cast<std::uintmax_t>(-1)) {
        throw InputError("{} has {} bytes here, but {} for rank 0; all ranks must see the same file",
                         input.files[i].string(), sizes[i], first[i]);
      }
    }
  });
}

// What the steps of one job share.
struct GraphJob {
  Transport& transport;
  const GraphRequest& request;
  JobObserver& observer;
  bool exact = !is_approximate(request.search);
  MemoryBudget memory{transport, request};
  std::unique_ptr<Checkpoint> checkpoint{};

  void begin_phase(std::string_view phase) const {
    if (checkpoint) checkpoint->stop_if_requested();
    observer.begin_phase(phase);
  }

  LoadedData read() {
    observer.begin_phase("read");
    const RowForm form{.strings = metric_compares_strings(request.search.metric), .prefer_bytes = true};
    check_same_input(transport, request.input);
    memory.check_files(form);
    return load_data(transport, request.input, form);
  }

  // Returns the number of rows that a checkpoint had finished.
  std::uint64_t search_and_write(GraphSearch& search, std::span<const Pass> passes, const ZeroRows& zero_rows,
                                 GraphOutput& output) const {
    const Shard& shard = search.shard();
    std::optional<ResumableSearch> resumable;
    if (checkpoint) resumable.emplace(transport, search, exact, *checkpoint, observer);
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
      observer.begin_phase("write");
      output.write({shard, answers, zero_rows, request.include_self}, pass.begin, pass.end,
                   [&](double fraction) {
                     report("writing", fraction);
                     if (resumable) resumable->save_if_due(answers);
                   });
    }
    return resumable ? resumable->resumed_rows() : 0;
  }
};

}  // namespace

JobSummary run_graph_job(Transport& transport, const GraphRequest& request, JobObserver& observer) {
  agree(transport, [&] {
    check_search(request.search);
    if (transport.rank() == 0) check_output(request.output, request.input);
  });
  GraphJob job{transport, request, observer};
  if (!request.checkpoint.folder.empty() && !request.dry_run)
    job.checkpoint = std::make_unique<Checkpoint>(transport, request.checkpoint, job.exact);

  LoadedData data = job.read();
  Goal goal;
  agree(transport, [&] { goal = goal_of(request, data.total_rows); });
  if (job.checkpoint) job.checkpoint->identify_input(data);

  observer.begin_phase("plan");
  const std::unique_ptr<Metric> metric = prepare_metric(transport, request.search, data);
  job.memory.check_rows(data.rows, data.total_rows);
  GraphOutput output(transport, request.output,
                     {.shape = {data.total_rows, request.search.k},
                      .search = request.search,
                      .data = data,
                      .include_self = request.include_self});
  observer.hidden_files(output.hidden_files());
  if (job.checkpoint) job.checkpoint->replace_hidden_files(output.hidden_files());
  const ZeroRows zero_rows(transport, data.rows, *metric, goal, data.total_rows);
  const Plan plan(transport, data.rows, *metric, wants_projection(request.search));

  const std::unique_ptr<GraphSearch> search =
      build_shards(transport, plan, std::move(data.rows), goal, request.search,
                   {.rounds = job.checkpoint.get(),
                    // Moving rows a second time takes room of its own.
                    .most_growth = job.memory.spare_factor() / 1.5,
                    .begin_phase = [&](std::string_view phase) { job.begin_phase(phase); }});
  const Schedule schedule =
      plan_passes(transport, plan, search->shard(), zero_rows, request, job.memory, data.total_rows);

  JobSummary summary;
  if (!request.dry_run) {
    output.limit_batches(schedule.batch_edges);
    summary.resumed_rows = job.search_and_write(*search, schedule.passes, zero_rows, output);
    output.commit();
    if (job.checkpoint) job.checkpoint->remove();
  }
  summary.input = data.description;
  summary.rows = data.total_rows;
  summary.edges = output.edges();
  summary.zero_rows = zero_rows.total();
  summary.forecast = {schedule.passes.size(), schedule.edges,
                      graph_file_bytes(request.output.path, static_cast<double>(data.total_rows),
                                       schedule.edges, !request.search.k),
                      schedule.peak_bytes};
  summary.points = zero_rows.own().size();
  search->summarize(summary);
  return summary;
}

}  // namespace rankcover
