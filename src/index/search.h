// Running many queries through an index, in packets, on all threads.
#pragma once

#include <functional>

#include "src/index/convoy.h"
#include "src/index/index.h"

namespace rankcover {

struct SearchTask {
  const Space& space;
  const Index& index;
  Goal goal;
  // Takes a packet's rows and their sorted answers, whose ids are the space's rows. Called from several
  // threads.
  std::function<void(std::span<const Row>, NeighborLists&)> deliver;
  // Told the fraction done, now and then, on the calling thread.
  std::function<void(double)> report = [](double) {};
  const ConvoyRoute* route = nullptr;  // If given, packets travel in convoys.
};

// A packet with its collector.
struct Searcher {
  explicit Searcher(const SearchTask& task, std::size_t most_at_once = kTileRows)
      : packet(task.space.make_packet()), collector(task.space, task.goal, most_at_once) {}

  void start(const Points& queries, std::span<const Row> rows, std::span<const double> bounds = {}) {
    packet->load(queries, rows, Role::kQuery);
    collector.start(*packet, bounds);
  }

  std::unique_ptr<Packet> packet;
  Collector collector;
};

// Finishes a searched packet and delivers its answers. Meanwhile it fetches the stored rows to be loaded
// next.
void finish_packet(const SearchTask& task, Collector& collector, std::span<const Row> upcoming = {});

// Answers the stored rows, or only those that `wanted` marks. A row finds itself like any other.
Work search_stored(const SearchTask& task, std::span<const std::uint8_t> wanted = {});

// Answers some rows from elsewhere, each within its bound. Those that follow each other should be near.
Work search_outside(const SearchTask& task, const Points& queries, std::span<const Row> rows,
                    std::span<const double> bounds);

// Answers some rows, each within its bound if there are bounds, whatever the goal's effort.
Work search_rows(const SearchTask& task, const Points& points, std::span<const Row> rows,
                 std::span<const double> bounds = {});

// Lets search_pairs_once() stop between rounds and go on later. Each call delivers only what its rounds
// found.
struct PairRounds {
  std::function<double(Row)> bound;  // A distance past which a row wants nothing.
  std::function<bool()> pause;       // Asked after each round.
  std::size_t next = 0;
  bool finished = false;
};

// Answers all the stored rows by comparing every pair of the index's tiles once, for both sides.
Work search_pairs_once(const SearchTask& task, PairRounds* paused = nullptr);
// Whether that is possible, and its shortlists for all rows at once take no more memory than is reasonable.
[[nodiscard]] bool can_search_pairs_once(const Space& space, const Index& index, Goal goal);

}  // namespace rankcover
