// An index that says where to look, rather than proving where not to.
#pragma once

#include "src/index/approximate/visits.h"
#include "src/index/search.h"

namespace rankcover {

// As a plain Index it is a scan, which serves for exact answers and for queries that find too few rows.
class ApproximateIndex : public Index {
 public:
  [[nodiscard]] const TileLayout& groups() const final { return tiles()->layout(); }
  void search(Collector& collector, std::optional<std::size_t> home) const final {
    if (home) collector.scan(*tiles(), *home, collector.packet().lanes());
    search_tiles(collector, home, 0, groups().size());
  }

  // Whether the goal's effort would cost as much as the scan.
  [[nodiscard]] virtual bool exhausted_by(Goal goal) const = 0;
  // About how many buckets a query visits. Batches are sized by it.
  [[nodiscard]] virtual double visits_each(Goal goal) const = 0;
  [[nodiscard]] virtual NearLists::Repeats repeats() const = 0;
  // Offers each query's list the rows that the goal's effort turns up. A query's rows depend on no other.
  virtual Work propose(const QuerySet& queries, Goal goal, NearLists& lists) const = 0;
};

// The task's index, if its goal is to be met approximately.
[[nodiscard]] const ApproximateIndex* approximate_index_of(const SearchTask& task);

// Answers some rows, each within its bound if there are bounds. Needs approximate_index_of(). A query without
// a bound that finds too few rows is answered by a scan.
Work search_approximately(const SearchTask& task, const Points& points, std::span<const Row> rows,
                          std::span<const double> bounds);

// How many rows to keep by key, so that the `count` best of them by true distance are among them.
[[nodiscard]] std::size_t list_width(bool rough_keys, std::size_t count);

// Appends the list of the best `count` candidates within the bound, by the reference function.
void verify(const QuerySet& queries, std::size_t query, std::span<const Row> candidates, std::size_t count,
            double bound, NeighborLists& out, Work& work);

}  // namespace rankcover
