// Which of a shard's points must be sent to which other shards, handed out in blocks of near points.
#pragma once

#include <deque>
#include <optional>

#include "coordinator/shard_map.h"

namespace rankcover {

// Where a meeting divides a shard's groups.
[[nodiscard]] inline std::size_t half_of_groups(const Shard& shard) { return shard.groups().size() / 2; }

class Errands {
 public:
  // Points go to the shards that their bounds reach, or for a meeting, to those that are to meet them.
  Errands(const Shard& shard, const ShardMap& map, const Answers& answers,
          std::span<const std::uint8_t> wanted, bool meeting);

  [[nodiscard]] double fraction_done() const;
  // A rank and a block of points for it, or nothing once all have been handed out.
  std::optional<std::pair<std::size_t, std::vector<Row>>> next();

 private:
  [[nodiscard]] LaneMask wanted_lanes(std::span<const Row> group) const;
  void add(std::size_t rank, std::span<const Row> group, LaneMask lanes);
  void send_to_meet(std::size_t group);
  void route(std::span<const Row> group);

  alignas(64) std::array<float, Chart::kMostAxes * kLanes> lead_{};
  PerLane<float> errors_{};
  PerLane<float> limits_{};
  const Shard& shard_;
  const ShardMap& map_;
  const Answers& answers_;
  std::span<const std::uint8_t> wanted_;
  bool meeting_;
  std::vector<std::vector<Row>> waiting_;
  std::deque<std::size_t> ready_;  // A rank for each full block that waits.
  std::size_t flushed_ = 0;        // Ranks that have been given their last, partial block.
  std::size_t block_;
  std::size_t next_group_ = 0;
};

}  // namespace rankcover
