#include "src/index/search.h"

#include <atomic>
#include <numeric>

#include "src/core/parallel.h"

namespace rankcover {
namespace {

struct Searcher {
  explicit Searcher(const SearchTask& task) : packet(task.space.make_packet()), collector(task.space, task.goal) {}

  void answer(const SearchTask& task, const Points& points, std::span<const Row> rows, std::span<const double> bounds,
              std::optional<std::size_t> home) {
    if (rows.empty()) return;
    packet->load(points, rows, Role::kQuery);
    collector.start(*packet, bounds);
    task.index.search(collector, home);
    for (std::size_t lane = 0; lane < rows.size(); ++lane) task.deliver(rows[lane], collector.finish(lane));
  }

  std::unique_ptr<Packet> packet;
  Collector collector;
};

// A thread takes runs of packets, since consecutive ones need the same tiles.
template <class Run>
Work for_each_packet(const SearchTask& task, std::size_t packets, const Run& run) {
  std::vector<std::unique_ptr<Searcher>> searchers(thread_count());
  std::atomic<std::size_t> done = 0;
  const std::size_t grain = std::clamp<std::size_t>(packets / (64 * thread_count()), 1, 64);
  parallel_ranges(packets, grain, [&](std::size_t begin, std::size_t end) {
    auto& searcher = searchers[thread_number()];
    if (!searcher) searcher = std::make_unique<Searcher>(task);
    for (std::size_t packet = begin; packet < end; ++packet) run(*searcher, packet);
    done += end - begin;
    if (thread_number() == 0) task.report(static_cast<double>(done) / static_cast<double>(packets));
  });
  Work work;
  for (const auto& searcher : searchers) work += searcher ? searcher->packet->work : Work{};
  return work;
}

}  // namespace

Work search_stored(const SearchTask& task, std::span<const std::uint8_t> wanted) {
  const TileLayout& groups = task.index.groups();
  return for_each_packet(task, groups.size(), [&](Searcher& searcher, std::size_t group) {
    PerLane<Row> rows;
    const auto last = std::ranges::copy_if(groups[group], rows.begin(), [&](Row row) { return wanted.empty() || wanted[row] != 0; });
    searcher.answer(task, task.space.points(), {rows.begin(), last.out}, {}, group);
  });
}

Work search_outside(const SearchTask& task, const Points& queries, std::span<const double> bounds) {
  return for_each_packet(task, (queries.size() + kLanes - 1) / kLanes, [&](Searcher& searcher, std::size_t packet) {
    const std::size_t first = packet * kLanes;
    const std::size_t count = std::min(kLanes, queries.size() - first);
    PerLane<Row> rows;
    std::iota(rows.begin(), rows.end(), static_cast<Row>(first));
    searcher.answer(task, queries, {rows.data(), count}, bounds.subspan(first, count), std::nullopt);
  });
}

}  // namespace rankcover
