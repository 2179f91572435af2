// Cutting a search into slices of a few seconds, between which the ranks can save or stop.
//
// A slice is made of runs of whole groups, so packets stay as full and as close as in an unbroken search. The
// runs are spread over the shard, so a slice takes about as long on every rank as its size promises.
#pragma once

#include "coordinator/checkpoint/checkpoint.h"
#include "shard/shard.h"

namespace rankcover {

// Empty lists for the shard's points, with storage sized for all of them.
[[nodiscard]] inline Answers no_answers(const Shard& shard) {
  const Goal goal = shard.setting().goal;
  return {shard.points().size(), goal, shard.points().size() * (goal.by_radius() ? 16 : goal.count)};
}

// The part of the wanted points between two fractions, which are the same on all ranks.
struct Slice {
  std::vector<std::uint8_t> marks;
  double from = 0;
  double to = 0;

  [[nodiscard]] double overall(double fraction) const { return from + fraction * (to - from); }
};

// Collective.
class Slicer {
 public:
  Slicer(Transport& transport, const Shard& shard, const Checkpoint& checkpoint);

  // Calls `search` and then `pause` for each slice of the marked points, starting at the fraction `from`.
  void run(std::span<const std::uint8_t> wanted, double from, const std::function<void(const Slice&)>& search,
           const std::function<void(const Slice&)>& pause);

 private:
  [[nodiscard]] std::vector<std::size_t> order_groups(std::span<const std::uint8_t> wanted) const;
  [[nodiscard]] double groups_for_next_slice() const;

  Transport& transport_;
  const Shard& shard_;
  const Checkpoint& checkpoint_;
  double groups_per_second_;
  double largest_ = 0;  // Of the slices so far, in groups.
};

}  // namespace rankcover
