// Which shard each row belongs to, and moving it there.
#pragma once

#include "coordinator/plan.h"
#include "coordinator/store/schema.h"

namespace rankcover {

// A schema's metric and the plan that goes with it.
class Geometry {
 public:
  // Collective. `longest` is this rank's, and `sample` is in the kept form, the same on every rank. Without
  // `axes`, it looks for principal axes anew.
  Geometry(Transport& transport, const Schema& schema, double longest, OwnedRows sample,
           std::uint64_t total_rows, const PrincipalAxes* axes);

  [[nodiscard]] const Metric& metric() const { return *metric_; }
  [[nodiscard]] const Plan& plan() const { return *plan_; }
  [[nodiscard]] double longest() const { return longest_; }

 private:
  std::unique_ptr<Metric> metric_;
  double longest_;
  std::optional<Plan> plan_;
};

// The shard of each row, when all are cut into compact regions of equal size.
[[nodiscard]] Buffer<std::uint32_t> cut_evenly(const Geometry& geometry, const OwnedRows& rows,
                                               std::size_t shards);

// The shard of each new row: the nearest, going by each shard's sample, and of equals the smallest.
[[nodiscard]] Buffer<std::uint32_t> join_nearest(const Geometry& geometry, const Points& rows,
                                                 std::span<const OwnedRows> samples,
                                                 std::vector<std::uint64_t> sizes);

// The places in a list of `count` things that fall to this rank, when they are dealt out in turn.
[[nodiscard]] std::vector<std::size_t> dealt_to(const Transport& transport, std::size_t count);

// Collective. Sends each row to one of `parts` places, and returns the rows of those dealt_to() this rank.
[[nodiscard]] std::vector<OwnedRows> send_to_parts(Transport& transport, OwnedRows rows,
                                                   std::span<const std::uint32_t> part_of_row,
                                                   std::size_t parts);

// Whether shards of these sizes should be cut anew.
[[nodiscard]] bool lopsided(std::span<const std::uint64_t> sizes);

}  // namespace rankcover
