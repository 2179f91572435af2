// Running many queries through an index, in packets, on all threads.
#pragma once

#include <functional>

#include "src/index/index.h"

namespace rankcover {

struct SearchTask {
  const Space& space;
  const Index& index;
  Goal goal;
  // Takes each query's row and its sorted answer, whose ids are the space's rows. Called from several threads.
  std::function<void(Row, std::span<Neighbor>)> deliver;
  // Told the fraction done, now and then, on the calling thread.
  std::function<void(double)> report = [](double) {};
};

// Answers the stored rows, or only those that `wanted` marks. A row finds itself like any other.
Work search_stored(const SearchTask& task, std::span<const std::uint8_t> wanted = {});

// Answers rows from elsewhere, each within its bound. Neighbouring rows should be near each other.
Work search_outside(const SearchTask& task, const Points& queries, std::span<const double> bounds);

// Answers all the stored rows by comparing every pair of the index's tiles once, for both sides.
Work search_pairs_once(const SearchTask& task);
// Whether that is possible, and its shortlists for all rows at once take no more memory than is reasonable.
[[nodiscard]] bool can_search_pairs_once(const Space& space, const Index& index, Goal goal);

}  // namespace rankcover
