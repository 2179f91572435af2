// Rows without a direction, which cosine, angle and dot put at one distance from everything. No index could
// prune them, so they stay out of the shards and join the answers at the end.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

// Takes them out of `rows`, and returns their ids.
std::vector<Id> take_zero_rows(OwnedRows& rows, const Metric& metric);

class ZeroRows {
 public:
  // Collective. Takes the zero rows out of `rows`.
  ZeroRows(Transport& transport, OwnedRows& rows, const Metric& metric, Goal goal, std::uint64_t total_rows);
  // Collective. For ids with gaps: this rank's zero rows, and its other rows in ascending runs.
  ZeroRows(Transport& transport, std::vector<Id> own, std::span<const std::span<const Id>> others,
           const Metric& metric, Goal goal);

  [[nodiscard]] std::uint64_t total() const { return total_; }
  [[nodiscard]] double distance() const { return distance_; }
  // Those that this rank read, and is to report.
  [[nodiscard]] std::span<const Id> own() const { return own_; }
  // The zero rows that can be among another row's neighbours.
  [[nodiscard]] std::span<const Neighbor> as_neighbors() const { return as_neighbors_; }
  // The neighbours of any zero row.
  [[nodiscard]] std::span<const Neighbor> answer() const { return answer_; }

 private:
  void share(Transport& transport, Goal goal);
  // The smallest of all ranks' ids, at the one distance.
  [[nodiscard]] std::vector<Neighbor> first_of_all(Transport& transport,
                                                   std::span<const std::span<const Id>> runs,
                                                   Goal goal) const;

  std::uint64_t total_ = 0;
  double distance_ = 0;
  std::vector<Id> own_;
  std::vector<Neighbor> as_neighbors_;
  std::vector<Neighbor> answer_;
};

}  // namespace rankcover
