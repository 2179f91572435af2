// A batch of queries, encoded once for a space, to be compared with ever different rows.
#pragma once

#include "src/distance/space.h"

namespace rankcover {

// Queries go by their position in the batch. Threads may share it.
class QuerySet {
 public:
  // The arguments outlive it.
  QuerySet(const Space& space, const Points& points, std::span<const Row> rows)
      : space_(space), points_(points), rows_(rows) {}
  virtual ~QuerySet() = default;

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const Points& points() const { return points_; }
  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] RowBytes operator[](std::size_t query) const { return points_[rows_[query]]; }

  // Puts at most kLanes queries in a packet, which is then fit for scanning tiles, and need not be for more.
  virtual void fill(Packet& packet, std::span<const Row> queries) const;
  // One query's keys to scattered rows of the space.
  virtual void measure(std::size_t query, std::span<const Row> rows, float* keys, Work& work) const;
  // Whether measure() gives the very keys that tiles give, rather than ones that round differently.
  [[nodiscard]] virtual bool measures_like_tiles() const { return false; }
  // Whether a query's measured keys below 2^24 are exactly the squares of the distances.
  [[nodiscard]] virtual bool exact(std::size_t /*query*/) const { return false; }

  // Whether a query lies so far outside the space's range that its keys are much too small.
  [[nodiscard]] virtual bool clamped(std::size_t /*query*/) const { return false; }

 private:
  const Space& space_;
  const Points& points_;
  std::span<const Row> rows_;
};

// The rough cost of one pair under the reference function.
[[nodiscard]] double reference_pair_cycles(const Points& points);

}  // namespace rankcover
