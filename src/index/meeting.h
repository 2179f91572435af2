// Comparing outside rows with stored ones once, for both sides: pairs-once search between two shards.
#pragma once

#include "src/index/search.h"

namespace rankcover {

// An outside query that is within a stored row's bound.
struct Encounter {
  Row stored;
  Row query;
  double distance;
};

// Answers the queries from tiles [first_tile, end) of the index, as search_outside() does from all of them.
// It also adds to `encounters` every query within the bound that `stored_bound` gives for a row of those
// tiles. The metric is symmetric.
Work search_both_ways(const SearchTask& task, const Points& queries, std::span<const double> bounds,
                      std::size_t first_tile, const std::function<double(Row)>& stored_bound,
                      std::vector<Encounter>& encounters);

}  // namespace rankcover
