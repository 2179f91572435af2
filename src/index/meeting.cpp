#include "src/index/meeting.h"

#include <deque>
#include <mutex>

#include "src/core/parallel.h"

namespace rankcover {
namespace {

// `candidates` holds, for each query from `first`, the stored rows that may want it. Verifying a query's rows
// together lets them come from memory together.
std::vector<Encounter> verify_encounters(const Space& space, const Points& queries, Row first,
                                         std::span<const std::vector<Row>> candidates,
                                         const std::function<double(Row)>& stored_bound) {
  std::vector<Encounter> found;
  std::vector<double> distances;
  for (Row query = first; const std::vector<Row>& rows : candidates) {
    distances.resize(rows.size());
    if (!rows.empty()) space.metric().distances(queries[query], space.points(), rows, distances.data());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (distances[i] <= stored_bound(rows[i])) found.push_back({rows[i], query, distances[i]});
    }
    ++query;
  }
  return found;
}

}  // namespace

Work search_both_ways(const SearchTask& task, const Points& queries, std::span<const double> bounds,
                      std::size_t first_tile, const std::function<double(Row)>& stored_bound,
                      std::vector<Encounter>& encounters) {
  const Space& space = task.space;
  const Tiles& tiles = *task.index.tiles();
  const Buffer<Row> rows = all_rows(queries.size());
  Work work;
  std::mutex merging;
  parallel_ranges(rows.size(), ConvoyRoute::kPackets * kLanes, [&](std::size_t begin, std::size_t end) {
    std::deque<Searcher> searchers;
    float error = 0;
    for (std::size_t first = begin; first < end; first += kLanes) {
      const std::size_t count = std::min(kLanes, end - first);
      Searcher& searcher = searchers.emplace_back(task, 1);
      searcher.start(queries, {&rows[first], count}, bounds.subspan(first, count));
      error = std::max(error, std::ranges::max(std::span(searcher.packet->errors).first(count)));
    }
    Shortlists hits;
    PerLane<float> limits{};
    std::vector<std::vector<Row>> candidates(end - begin);
    for (std::size_t tile = first_tile; tile < tiles.layout().size(); ++tile) {
      // A query's error covers its keys to all stored rows, so the largest serves the stored side too.
      const std::span<const Row> stored = tiles.layout()[tile];
      for (std::size_t place = 0; place < stored.size(); ++place) {
        limits[place] = space.limit_for(space.points()[stored[place]], stored_bound(stored[place]), error);
      }
      for (Searcher& searcher : searchers) {
        Packet* packet = searcher.packet.get();
        Collector& collector = searcher.collector;
        const LaneMask grown =
            tiles.scan(*packet, packet->lanes(), tile, {collector.limits(), limits.data()}, hits);
        hits.drain(grown, stored, [&](std::size_t lane, float key, std::size_t place) {
          collector.offer(lane, key, stored[place]);
          if (key <= limits[place]) candidates[packet->rows()[lane] - begin].push_back(stored[place]);
        });
      }
    }
    for (Searcher& searcher : searchers) finish_packet(task, searcher.collector);
    const std::vector<Encounter> found =
        verify_encounters(space, queries, rows[begin], candidates, stored_bound);
    const std::scoped_lock lock(merging);
    for (const Searcher& searcher : searchers) work += searcher.packet->work;
    encounters.insert(encounters.end(), found.begin(), found.end());
  });
  return work;
}

}  // namespace rankcover
