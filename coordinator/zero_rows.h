// Rows without a direction, which cosine, angle and dot put at one distance from everything. No index could
// prune them, so they stay out of the shards and join the answers at the end.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

class ZeroRows {
 public:
  // Collective. Takes the zero rows out of `rows`.
  ZeroRows(Transport& transport, OwnedRows& rows, const Metric& metric, Goal goal, std::uint64_t total_rows);

  [[nodiscard]] std::uint64_t total() const { return total_; }
  [[nodiscard]] double distance() const { return distance_; }
  // Those that this rank read, and is to report.
  [[nodiscard]] std::span<const Id> own() const { return own_; }
  // The zero rows that can be among another row's neighbours.
  [[nodiscard]] std::span<const Neighbor> as_neighbors() const { return as_neighbors_; }
  // The neighbours of any zero row.
  [[nodiscard]] std::span<const Neighbor> answer() const { return answer_; }

 private:
  std::uint64_t total_ = 0;
  double distance_ = 0;
  std::vector<Id> own_;
  std::vector<Neighbor> as_neighbors_;
  std::vector<Neighbor> answer_;
};

}  // namespace rankcover
