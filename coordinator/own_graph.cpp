#include "coordinator/own_graph.h"

#include <unistd.h>

#include "coordinator/graph_steps.h"
#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/io/input/parts.h"

namespace rankcover {
namespace {

std::vector<IdSpan> runs_of(std::span<const Id> ids) {
  if (!ids.empty() && ids.back() - ids.front() + 1 == ids.size()) return {{ids.front(), ids.back() + 1}};
  std::vector<IdSpan> runs;
  for (const Id id : ids) {
    if (runs.empty() || runs.back().end != id) runs.push_back({id, id});
    ++runs.back().end;
  }
  return runs;
}

// The parts of the runs that lie in `within`, none longer than `most`.
std::vector<IdSpan> cut_runs(std::span<const IdSpan> runs, IdSpan within, std::size_t most) {
  std::vector<IdSpan> pieces;
  for (const IdSpan& run : runs) {
    const Id end = std::min(run.end, within.end);
    for (Id begin = std::max(run.begin, within.begin); begin < end; begin += most)
      pieces.push_back({begin, std::min(end, begin + most)});
  }
  return pieces;
}

class GraphInMemory : public GraphReceiver {
 public:
  GraphInMemory(Transport& transport, GraphRequest request)
      : transport_(transport), request_(std::move(request)) {}

  JobSummary run(LoadedData data, JobObserver& observer) {
    request_.input = {.files = {data.name}};
    request_.output = {};
    request_.checkpoint = {};
    agree(transport_, [&] { check_search(request_.search); });
    // Choosing an index for a huge k would itself take long.
    if (const std::uint64_t k = request_.search.k.value_or(0); k <= data.total_rows)
      check_lists_fit(transport_, static_cast<double>(k) * static_cast<double>(data.rows.ids.size()),
                      request_.memory_bytes);
    MemoryBudget memory(transport_, request_);
    JobSummary summary =
        run_graph_steps(transport_, request_, std::move(data), memory, nullptr, *this, observer);
    summary.edges = sum_over_ranks(transport_, own_edges_);
    return summary;
  }

  void open(const LoadedData& data) override {
    own_share_ = static_cast<double>(data.rows.ids.size()) / static_cast<double>(data.total_rows);
  }

  void expect(const Schedule& schedule) override {
    most_batch_edges_ = schedule.batch_edges;
    check_lists_fit(transport_, own_share_ * schedule.edges, request_.memory_bytes);
  }

 protected:
  Transport& transport_;
  std::size_t most_batch_edges_ = 0;
  std::uint64_t own_edges_ = 0;

 private:
  GraphRequest request_;
  double own_share_ = 0;
};

class Homecoming final : public GraphInMemory {
 public:
  Homecoming(Transport& transport, GraphRequest request, std::span<const Id> own_ids, const TakeBatches& take,
             const TakeRows& take_rows)
      : GraphInMemory(transport, std::move(request)),
        take_(take),
        take_rows_(take_rows),
        batches_(most_over_ranks(transport, thread_count())),
        runs_(gather_all(transport, runs_of(own_ids))) {}

  bool take_as_found(const Schedule& schedule, const std::function<void(const TakeRows&)>& search) override {
    if (!take_rows_) return false;
    search(take_rows_);
    own_edges_ = static_cast<std::uint64_t>(schedule.edges);
    return true;
  }

  // In each round every rank gets some of its own rows, so that none is a funnel.
  void take(const GraphRowSource& source, Id begin, Id end,
            const std::function<void(double)>& report) override {
    const std::size_t rows_each = rows_per_batch(transport_, source, begin, end, most_batch_edges_);
    std::vector<std::vector<IdSpan>> pieces;
    std::size_t most = 0;
    for (const std::vector<IdSpan>& runs : runs_)
      most = std::max(most, pieces.emplace_back(cut_runs(runs, {begin, end}, rows_each)).size());
    for (std::size_t first = 0; first < most; first += batches_.size()) {
      const auto range_of = [&](std::size_t rank, std::size_t batch) {
        return first + batch < pieces[rank].size() ? pieces[rank][first + batch] : IdSpan{};
      };
      const std::span<GraphBatch> used = std::span(batches_).first(std::min(batches_.size(), most - first));
      fetch_rows(transport_, source, range_of, used);
      take_(used);
      for (const GraphBatch& batch : used) own_edges_ += batch.lists.neighbors.size();
      report(static_cast<double>(first) / static_cast<double>(most));
    }
  }

 private:
  const TakeBatches& take_;
  const TakeRows& take_rows_;
  std::vector<GraphBatch> batches_;
  std::vector<std::vector<IdSpan>> runs_;  // The ids that each rank brought.
};

class StayingInShards final : public GraphInMemory {
 public:
  using GraphInMemory::GraphInMemory;

  void take(const GraphRowSource& source, Id begin, Id end,
            const std::function<void(double)>& /*report*/) override {
    const std::size_t count = 4 * thread_count();
    std::vector<GraphRows> parts(count);
    parallel_for(count, [&](std::size_t part) {
      source.collect(begin + part_start(end - begin, part, count),
                     begin + part_start(end - begin, part + 1, count), parts[part]);
    });
    for (const GraphRows& part : parts) own_edges_ += part.lists.neighbors.size();
    rows.lists.neighbors.reserve(own_edges_);
    for (GraphRows& part : parts) {
      rows.ids.insert(rows.ids.end(), part.ids.begin(), part.ids.end());
      for (std::size_t row = 0; row < part.ids.size(); ++row) rows.lists.push_back(part.lists[row]);
      part = {};
    }
  }

  GraphRows rows;
};

}  // namespace

void check_lists_fit(Transport& transport, double own_neighbors, std::uint64_t memory_bytes) {
  static const std::uint64_t physical_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const auto memory = static_cast<double>(std::min(memory_bytes, physical_bytes));
  const double bytes = own_neighbors * sizeof(Neighbor);
  agree(transport, [&] {
    if (bytes <= memory) return;
    throw InputError(
        "one process would hold about {:.3g} neighbours in {}, but it has {} of memory; ask for fewer",
        own_neighbors, spell_size(bytes), spell_size(memory));
  });
}

JobSummary stream_own_graph(Transport& transport, GraphRequest request, LoadedData data,
                            const TakeBatches& take, const TakeRows& take_as_found, JobObserver& observer) {
  Homecoming graph(transport, std::move(request), data.rows.ids, take, take_as_found);
  return graph.run(std::move(data), observer);
}

ShardGraph find_shard_graph(Transport& transport, GraphRequest request, LoadedData data,
                            JobObserver& observer) {
  StayingInShards graph(transport, std::move(request));
  JobSummary summary = graph.run(std::move(data), observer);
  return {std::move(graph.rows), std::move(summary)};
}

}  // namespace rankcover
