#include "coordinator/graph_job.h"

#include "coordinator/graph_steps.h"
#include "src/core/error.h"

namespace rankcover {
namespace {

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

class GraphFile final : public GraphReceiver {
 public:
  GraphFile(Transport& transport, const GraphRequest& request, Checkpoint* checkpoint, JobObserver& observer)
      : transport_(transport), request_(request), checkpoint_(checkpoint), observer_(observer) {}

  void open(const LoadedData& data) override {
    output_.emplace(transport_, request_.output,
                    GraphFacts{.shape = {data.total_rows, request_.search.k},
                               .search = request_.search,
                               .data = data,
                               .include_self = request_.include_self});
    observer_.hidden_files(output_->hidden_files());
    if (checkpoint_ != nullptr) checkpoint_->replace_hidden_files(output_->hidden_files());
    output_->create();
  }
  void expect(const Schedule& schedule) override { output_->limit_batches(schedule.batch_edges); }
  void take(const GraphRowSource& source, Id begin, Id end,
            const std::function<void(double)>& report) override {
    output_->write(source, begin, end, report);
  }
  bool take_as_found(const Schedule& schedule, const std::function<void(const TakeRows&)>& search) override {
    const Pass& pass = schedule.passes.front();
    if (!pass.whole) return false;
    RowSlots slots(pass.end, request_.search.k.value_or(0), output_->rounds_to_float32());
    search([&](const GraphRows& some) { slots.place(some); });
    observer_.begin_phase("write");
    output_->write(slots, [&](double fraction) { observer_.progress("writing", fraction); });
    return true;
  }

  // Returns the number of edges.
  std::uint64_t commit() {
    output_->commit();
    if (checkpoint_ != nullptr) checkpoint_->remove();
    return output_->edges();
  }

 private:
  Transport& transport_;
  const GraphRequest& request_;
  Checkpoint* checkpoint_;
  JobObserver& observer_;
  std::optional<GraphOutput> output_;
};

}  // namespace

LoadedData load_for_graph(Transport& transport, const GraphRequest& request) {
  const RowForm form{.strings = metric_compares_strings(request.search.metric), .prefer_bytes = true};
  check_same_input(transport, request.input);
  MemoryBudget(transport, request).check_files(form);
  return load_data(transport, request.input, form);
}

JobSummary run_graph_job(Transport& transport, const GraphRequest& request, JobObserver& observer) {
  agree(transport, [&] {
    check_search(request.search);
    if (transport.rank() == 0) check_output(request.output, request.input);
  });
  MemoryBudget memory(transport, request);
  std::unique_ptr<Checkpoint> checkpoint;
  if (!request.checkpoint.folder.empty() && !request.dry_run)
    checkpoint = std::make_unique<Checkpoint>(transport, request.checkpoint, !is_approximate(request.search));

  observer.begin_phase("read");
  GraphFile file(transport, request, checkpoint.get(), observer);
  JobSummary summary = run_graph_steps(transport, request, load_for_graph(transport, request), memory,
                                       checkpoint.get(), file, observer);
  if (!request.dry_run) summary.edges = file.commit();
  summary.forecast.output_bytes = graph_file_bytes(request.output.path, static_cast<double>(summary.rows),
                                                   summary.forecast.edges, !request.search.k);
  return summary;
}

}  // namespace rankcover
