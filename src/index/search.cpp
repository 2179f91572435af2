#include "src/index/search.h"

#include <atomic>
#include <deque>

#include "src/core/parallel.h"
#include "src/index/approximate/approximate_index.h"

namespace rankcover {
namespace {

// One packet's queries.
struct Batch {
  PerLane<Row> rows;
  std::size_t size = 0;
  std::span<const double> bounds{};
  std::optional<std::size_t> home{};
  std::span<const Row> upcoming{};
};

// What one thread keeps from packet to packet.
class Crew {
 public:
  void answer(const SearchTask& task, const Points& points, const Batch& batch) {
    if (batch.size == 0) return;
    if (searchers_.size() == convoy_.size()) searchers_.emplace_back(task);
    Searcher& searcher = searchers_[convoy_.size()];
    searcher.start(points, {batch.rows.data(), batch.size}, batch.bounds);
    if (task.route == nullptr) {
      task.index.search(searcher.collector, batch.home);
      return finish_packet(task, searcher.collector, batch.upcoming);
    }
    convoy_.push_back({&searcher.collector, batch.home});
    if (convoy_.size() == ConvoyRoute::kPackets) dispatch_convoy(task);
  }

  void dispatch_convoy(const SearchTask& task) {
    if (convoy_.empty()) return;
    task.route->search(convoy_);
    for (const Traveller& traveller : convoy_) finish_packet(task, *traveller.collector);
    convoy_.clear();
  }

  void add_work_to(Work& work) const {
    for (const Searcher& searcher : searchers_) work += searcher.packet->work;
  }

 private:
  std::deque<Searcher> searchers_;
  std::vector<Traveller> convoy_;
};

// A thread takes runs of packets, since consecutive ones need the same tiles.
template <class MakeBatch>
Work answer_packets(const SearchTask& task, const Points& points, std::size_t packets,
                    const MakeBatch& make_batch) {
  std::vector<Crew> crews(thread_count());
  std::atomic<std::size_t> done = 0;
  const std::size_t grain = task.route != nullptr
                                ? ConvoyRoute::kPackets
                                : std::clamp<std::size_t>(packets / (64 * thread_count()), 1, 64);
  parallel_ranges(packets, grain, [&](std::size_t begin, std::size_t end) {
    Crew& crew = crews[thread_number()];
    for (std::size_t packet = begin; packet < end; ++packet) crew.answer(task, points, make_batch(packet));
    crew.dispatch_convoy(task);
    done += end - begin;
    if (thread_number() == 0) task.report(static_cast<double>(done) / static_cast<double>(packets));
  });
  Work work;
  for (const Crew& crew : crews) crew.add_work_to(work);
  return work;
}

}  // namespace

void finish_packet(const SearchTask& task, Collector& collector, std::span<const Row> upcoming) {
  thread_local NeighborLists storage;
  NeighborLists& answers = storage;
  answers.clear();
  const std::span<const Row> rows = collector.packet().rows();
  // Rows lie in id order, all over memory. Those to verify and those to load next are fetched a few at a
  // time, behind other work, since the processor drops most of a burst.
  constexpr std::size_t kAhead = 4;
  for (std::size_t lane = 0; lane < std::max(rows.size() + kAhead, upcoming.size()); ++lane) {
    if (lane < upcoming.size()) collector.packet().prefetch(upcoming[lane]);
    if (lane < rows.size()) collector.prefetch_finish(lane);
    if (lane >= kAhead && lane - kAhead < rows.size()) answers.push_back(collector.finish(lane - kAhead));
  }
  task.deliver(rows, answers);
}

Work search_stored(const SearchTask& task, std::span<const std::uint8_t> wanted) {
  const TileLayout& groups = task.index.groups();
  if (approximate_index_of(task) != nullptr) {
    Buffer<Row> rows;
    for (std::size_t group = 0; group < groups.size(); ++group)
      std::ranges::copy_if(groups[group], std::back_inserter(rows),
                           [&](Row row) { return wanted.empty() || wanted[row] != 0; });
    return search_approximately(task, task.space.points(), rows, {});
  }
  return answer_packets(task, task.space.points(), groups.size(), [&](std::size_t group) {
    Batch batch;
    batch.home = group;
    for (const Row row : groups[group]) {
      if (wanted.empty() || wanted[row] != 0) batch.rows[batch.size++] = row;
    }
    if (group + 1 < groups.size() && batch.size == groups[group].size()) batch.upcoming = groups[group + 1];
    return batch;
  });
}

Work search_outside(const SearchTask& task, const Points& queries, std::span<const Row> rows,
                    std::span<const double> bounds) {
  const auto search = approximate_index_of(task) != nullptr ? search_approximately : search_rows;
  return search(task, queries, rows, bounds);
}

Work search_rows(const SearchTask& task, const Points& points, std::span<const Row> rows,
                 std::span<const double> bounds) {
  return answer_packets(task, points, (rows.size() + kLanes - 1) / kLanes, [&](std::size_t packet) {
    Batch batch;
    batch.size = std::min(kLanes, rows.size() - packet * kLanes);
    if (!bounds.empty()) batch.bounds = bounds.subspan(packet * kLanes, batch.size);
    std::copy_n(&rows[packet * kLanes], batch.size, batch.rows.begin());
    return batch;
  });
}

}  // namespace rankcover
