// The graph of a set in which nothing can be pruned, at half the work: each key serves both its rows.
#include <bit>

#include "src/core/parallel.h"
#include "src/index/search.h"

namespace rankcover {
namespace {

class PairJoin {
 public:
  PairJoin(const SearchTask& task, const PairRounds* paused)
      : tiles_(*task.index.tiles()),
        sides_(tiles_.layout().size()),
        // A search may go on with other threads, and its rounds must stay the same.
        block_(paused != nullptr ? 8 : std::clamp<std::size_t>(sides_.size() / (8 * thread_count()), 1, 8)) {
    parallel_for(sides_.size(), [&](std::size_t tile) {
      const std::span<const Row> rows = tiles_.layout()[tile];
      std::vector<double> bounds;
      if (paused != nullptr) std::ranges::transform(rows, std::back_inserter(bounds), paused->bound);
      sides_[tile] = std::make_unique<Searcher>(task, 1);
      sides_[tile]->start(task.space.points(), rows, bounds);
    });
  }

  [[nodiscard]] std::size_t blocks() const { return (sides_.size() + block_ - 1) / block_; }

  // Round r pairs block b with block b xor r. No block is in two pairs of a round, so threads need no locks,
  // and rows that are near in the tiles' order meet first, which lowers the limits early.
  void run_round(std::size_t round) {
    parallel_for(blocks(), [&](std::size_t block) {
      const std::size_t other = block ^ round;
      if (other < block || other >= blocks()) return;
      thread_local Shortlists hits;
      for (std::size_t a = block * block_; a < std::min(sides_.size(), (block + 1) * block_); ++a) {
        for (std::size_t b = std::max(a, other * block_); b < std::min(sides_.size(), (other + 1) * block_);
             ++b) {
          compare(a, b, hits);
        }
      }
    });
  }

  Work finish(const SearchTask& task) {
    std::vector<Work> work(thread_count());
    parallel_for(sides_.size(), [&](std::size_t tile) {
      const std::unique_ptr<Searcher> side = std::move(sides_[tile]);
      finish_packet(task, side->collector);
      work[thread_number()] += side->packet->work;
    });
    for (std::size_t thread = 1; thread < work.size(); ++thread) work[0] += work[thread];
    return work[0];
  }

 private:
  void compare(std::size_t a, std::size_t b, Shortlists& hits) {
    Searcher& first = *sides_[a];
    Searcher& second = *sides_[b];
    const Limits limits{first.collector.limits(), second.collector.limits()};
    const LaneMask grown = tiles_.scan(*first.packet, first.packet->lanes(), b, limits, hits);
    hits.drain(grown, tiles_.layout()[b], [&](std::size_t lane, float key, std::size_t place) {
      first.collector.offer(lane, key, second.packet->rows()[place]);
      if (a != b) second.collector.offer(place, key, first.packet->rows()[lane]);
    });
  }

  const Tiles& tiles_;
  std::vector<std::unique_ptr<Searcher>> sides_;  // Each tile's rows as queries.
  std::size_t block_;                             // Tiles that a thread takes at a time.
};

}  // namespace

bool can_search_pairs_once(const Space& space, const Index& index, Goal goal) {
  const auto rows = static_cast<double>(space.points().size());
  const auto wanted = static_cast<double>(goal.by_radius() ? 64 : goal.count);
  const double shortlists = rows * (40 * wanted + 700);
  const double input_and_output = static_cast<double>(space.points().bytes().size()) + rows * 8 * wanted;
  return index.tiles() != nullptr && space.metric().symmetric() &&
         shortlists <= 192e6 + 0.75 * input_and_output;
}

Work search_pairs_once(const SearchTask& task, PairRounds* paused) {
  PairJoin join(task, paused);
  const std::size_t rounds = std::bit_ceil(join.blocks());
  for (std::size_t round = paused != nullptr ? paused->next : 0; round < rounds;) {
    join.run_round(round++);
    task.report(static_cast<double>(round) / static_cast<double>(rounds));
    if (paused == nullptr) continue;
    paused->next = round;
    paused->finished = round == rounds;
    if (paused->pause()) break;
  }
  return join.finish(task);
}

}  // namespace rankcover
