#include "coordinator/store/query_job.h"

#include <chrono>

#include "coordinator/collectives.h"
#include "coordinator/store/query_stream.h"
#include "coordinator/store/saved_options.h"
#include "coordinator/store/shard_set.h"
#include "src/core/error.h"
#include "src/core/sampling.h"
#include "src/io/output/standard_output.h"

namespace rankcover {
namespace {

// An answer is copied a few times between the collector and the file.
constexpr std::uint64_t kBytesPerNeighbor = 4 * sizeof(Neighbor);

class QueryJob {
 public:
  QueryJob(Transport& transport, const QueryRequest& request, JobObserver& observer)
      : transport_(transport),
        request_(request),
        observer_(observer),
        live_(request.queries.files.front() == "-" && is_standard_output(request.output.path)),
        search_(request.search) {}

  QueryOutcome run() {
    observer_.begin_phase("read");
    Holdings held = begin();
    rows_ = held.rows;
    const RowForm form = held.schema.row_form();
    const AnswerFacts facts{{.rows = batch_.last ? std::optional(batch_.size) : std::nullopt,
                             .k = search_.k,
                             .targets = held.next_id},
                            search_,
                            held.schema.no_rows().points.columns(),
                            saved_ ? PointFiles{} : point_files(request_.source, form),
                            point_files(request_.queries, form)};
    // On standard output the header comes only once the index is open, which tells a reader so.
    if (!is_standard_output(request_.output.path)) open_output(facts);
    observer_.begin_phase(saved_ ? "open" : "build");
    held.make_room_for(batch_.shape.kind);
    // An approximate index takes longer to build than a few exact answers do.
    const bool many_queries = !live_ && (!batch_.last || 10 * batch_.size >= rows_);
    shards_.emplace(transport_, std::move(held), !saved_ && many_queries);
    observer_.begin_phase("calibrate");
    shards_->calibrate_effort(batch_.size);
    if (!output_) open_output(facts);

    using Clock = std::chrono::steady_clock;
    Clock::time_point noted = Clock::now();
    std::uint64_t queries = 0;
    for (bool ready = !live_; ready || read_on(); ready = false) {
      answer_batch();
      queries += batch_.size;
      if (!batch_.last && Clock::now() - noted > std::chrono::seconds(10)) {
        observer_.note(fmt::format("Answered {} queries so far.", queries));
        noted = Clock::now();
      }
    }
    observer_.begin_phase("write");
    output_->commit();

    QueryOutcome outcome{{}, search_, queries};
    shards_->summarize(outcome.summary);
    outcome.summary.edges = output_->edges();
    return outcome;
  }

 private:
  // Whatever can be refused from the manifest and the first queries is refused before the rows are read.
  Holdings begin() {
    const std::filesystem::path& source = request_.source.files.front();
    std::error_code not_a_folder;
    saved_ = broadcast(transport_, std::filesystem::is_directory(source, not_a_folder));
    std::optional<Snapshot> snapshot;
    if (saved_) snapshot.emplace(transport_, source);
    agree(transport_, [&] {
      if (snapshot) search_ = with_saved(request_, snapshot->manifest().schema.search);
      check_indexable(search_);
      check_search(search_);
      if (transport_.rank() == 0) check_files();
    });

    RowForm form = Schema{.search = search_}.row_form();
    form.live = live_;
    InputRequest queries = request_.queries;
    // With a saved index, the queries are the only file that --dataset can mean.
    if (saved_ && queries.dataset.empty()) queries.dataset = request_.source.dataset;
    queries_.emplace(transport_, queries, form, request_.batch_bytes,
                     kBytesPerNeighbor * search_.k.value_or(0));
    if (!live_) batch_ = queries_->next();
    if (snapshot) check_against(snapshot->manifest().schema, snapshot->manifest().rows());

    observer_.begin_phase(saved_ ? "open" : "read");
    Holdings held =
        snapshot ? hold_index(transport_, *snapshot) : hold_data(transport_, request_.source, search_);
    // A writer may have replaced the index in the meantime.
    agree(transport_, [&] {
      if (snapshot) search_ = with_saved(request_, held.schema.search);
      check_search(search_);
    });
    check_against(held.schema, held.rows);
    held.search_for(search_);
    return held;
  }

  void open_output(const AnswerFacts& facts) {
    output_.emplace(transport_, request_.output, facts);
    observer_.hidden_files(output_->hidden_files());
    output_->create();
  }

  void check_files() const {
    const std::filesystem::path& source = request_.source.files.front();
    if (source == "-" && request_.queries.files.front() == "-")
      throw InputError("the data and the queries cannot both come from standard input");
    check_output(request_.output, request_.source);
    check_output(request_.output, request_.queries);
  }

  void check_against(Schema schema, std::uint64_t rows) const {
    agree(transport_, [&] {
      if (search_.k > rows)
        throw InputError("k = {} is too large: {} has {} rows", *search_.k, request_.source.name(), rows);
      schema.search.metric.weights = search_.metric.weights;
      std::ignore = schema.metric();
      if (batch_.size != 0) schema.check_fit(batch_.shape, request_.queries.name(), request_.source.name());
    });
  }

  bool read_on() {
    if (batch_.last) return false;
    observer_.begin_phase("read");
    batch_ = queries_->next();
    if (batch_.size == 0) return false;
    agree(transport_, [&] {
      shards_->schema().check_fit(batch_.shape, request_.queries.name(), request_.source.name());
    });
    observer_.begin_phase(saved_ ? "open" : "build");
    shards_->make_room_for(batch_.shape.kind);
    return true;
  }

  void answer_batch() {
    if (batch_.size == 0) return;
    observer_.begin_phase("search");
    queries_->prepare(shards_->schema(), shards_->tables(), shards_->metric());
    const Buffer<Row> rows = all_rows(batch_.size);
    if (search_.k) return answer(rows);
    if (!live_) return answer_within_budget(rows);
    // An answer may be empty, so a reader needs to be told where it ends.
    for (const Row& row : rows) {
      answer({&row, 1});
      agree(transport_, [&] {
        if (transport_.rank() == 0) print_now("\n");
      });
    }
  }

  // A radius may hold any number of rows. Probes say how many queries can be answered at once.
  void answer_within_budget(std::span<const Row> rows) {
    const auto budget = static_cast<double>(request_.batch_bytes) / kBytesPerNeighbor;
    const auto size = static_cast<double>(rows.size());
    if (rows.size() == 1 || size * static_cast<double>(rows_) <= budget) return answer(rows);
    const double mean = mean_answer(rows, budget);
    if (rows.size() == batch_.size) {
      agree(transport_, [&] {
        if (transport_.rank() == 0 && !is_standard_output(request_.output.path))
          check_graph_room(request_.output.path, mean * size, true);
      });
    }
    if (2 * mean * size <= budget) return answer(rows);
    // Each part is probed again, since the crowded queries may lie together.
    const auto each = static_cast<std::size_t>(std::clamp(budget / (4 * mean), 1.0, size / 2));
    for (std::size_t first = 0; first < rows.size(); first += each)
      answer_within_budget(rows.subspan(first, std::min(each, rows.size() - first)));
  }

  double mean_answer(std::span<const Row> rows, double budget) {
    Buffer<Row> probes = sample_rows(rows.size(), std::clamp<std::size_t>(rows.size() / 64, 1, 256));
    for (Row& probe : probes) probe = rows[probe];
    const auto at_once = static_cast<std::size_t>(std::max(1.0, budget / static_cast<double>(rows_)));
    std::size_t found = 0;
    for (std::size_t first = 0; first < probes.size(); first += at_once) {
      const auto some = std::span(probes).subspan(first, std::min(at_once, probes.size() - first));
      found += shards_->answer(queries_->deal(some)).neighbors.size();
    }
    return static_cast<double>(sum_over_ranks(transport_, found)) / static_cast<double>(probes.size());
  }

  void answer(std::span<const Row> rows) {
    const NeighborLists lists = shards_->answer(queries_->deal(rows));
    observer_.begin_phase("write");
    output_->write(lists);
    observer_.begin_phase("search");
    if (batch_.last && batch_.first == 0)
      observer_.progress("searching",
                         static_cast<double>(rows.back() + 1) / static_cast<double>(batch_.size));
  }

  Transport& transport_;
  const QueryRequest& request_;
  JobObserver& observer_;
  bool live_;
  bool saved_ = false;
  SearchRequest search_;
  std::uint64_t rows_ = 0;
  std::optional<QueryStream> queries_;
  QueryBatch batch_;
  std::optional<GraphOutput> output_;
  std::optional<ShardSet> shards_;
};

}  // namespace

QueryOutcome run_query_job(Transport& transport, const QueryRequest& request, JobObserver& observer) {
  return QueryJob(transport, request, observer).run();
}

}  // namespace rankcover
