#include "coordinator/errands.h"

#include "src/core/parallel.h"

namespace rankcover {

Errands::Errands(const Shard& shard, const ShardMap& map, const Answers& answers,
                 std::span<const std::uint8_t> wanted, bool meeting)
    : shard_(shard), map_(map), answers_(answers), wanted_(wanted), meeting_(meeting), waiting_(map.ranks()) {
  // Blocks of about a megabyte, queries and replies together, but at least a convoy for each thread.
  const Goal goal = shard.setting().goal;
  const std::size_t bytes = shard.points().bytes().size() / std::max<std::size_t>(1, shard.points().size()) +
                            sizeof(Neighbor) * (goal.by_radius() ? 64 : goal.count);
  block_ = round_up(std::clamp<std::size_t>((1 << 20) / bytes, 1, 4096),
                    ConvoyRoute::kPackets * kLanes * thread_count());
}

double Errands::fraction_done() const {
  return static_cast<double>(next_group_) /
         static_cast<double>(std::max<std::size_t>(1, shard_.groups().size()));
}

std::optional<std::pair<std::size_t, std::vector<Row>>> Errands::next() {
  for (; ready_.empty() && next_group_ < shard_.groups().size(); ++next_group_)
    meeting_ ? send_to_meet(next_group_) : route(shard_.groups()[next_group_]);
  while (ready_.empty() && flushed_ < waiting_.size()) {
    const std::size_t rank = (map_.own_rank() + flushed_++) % waiting_.size();
    if (!waiting_[rank].empty()) ready_.push_back(rank);
  }
  if (ready_.empty()) return std::nullopt;
  const std::size_t rank = ready_.front();
  ready_.pop_front();
  std::vector<Row>& points = waiting_[rank];
  std::vector<Row> rest(points.data() + std::min(block_, points.size()), points.data() + points.size());
  points.resize(points.size() - rest.size());
  return std::pair(rank, std::exchange(points, std::move(rest)));
}

LaneMask Errands::wanted_lanes(std::span<const Row> group) const {
  if (wanted_.empty()) return first_lanes(group.size());
  LaneMask lanes = 0;
  for (std::size_t lane = 0; lane < group.size(); ++lane)
    lanes |= static_cast<LaneMask>(wanted_[group[lane]] != 0) << lane;
  return lanes;
}

void Errands::add(std::size_t rank, std::span<const Row> group, LaneMask lanes) {
  std::vector<Row>& points = waiting_[rank];
  while (lanes != 0) {
    points.push_back(group[pop_lane(lanes)]);
    if (points.size() != block_) continue;
    // Each rank starts with its successor, or all would write to the same one at once.
    const auto steps = [&](std::size_t to) {
      return (to + waiting_.size() - map_.own_rank()) % waiting_.size();
    };
    ready_.insert(std::ranges::upper_bound(ready_, steps(rank), {}, steps), rank);
  }
}

void Errands::send_to_meet(std::size_t group) {
  const std::span<const Row> points = shard_.groups()[group];
  const LaneMask lanes = wanted_lanes(points);
  const std::size_t own = map_.own_rank();
  for (std::size_t rank = 0; rank < (group < half_of_groups(shard_) ? waiting_.size() : own); ++rank) {
    if (rank != own) add(rank, points, lanes);
  }
}

void Errands::route(std::span<const Row> group) {
  const LaneMask lanes = wanted_lanes(group);
  if (lanes == 0) return;
  const Chart& chart = shard_.setting().chart;
  for (const Row point : group) {
    answers_.prefetch_entry(point);
    if (shard_.setting().projection == nullptr) shard_.points().prefetch(point);
  }
  shard_.locate(group, Role::kQuery, lead_.data(), errors_.data());
  for (LaneMask rest = lanes; rest != 0;) {
    const std::size_t lane = pop_lane(rest);
    limits_[lane] =
        chart.limit_for(shard_.points()[group[lane]], answers_.bound(group[lane]).distance, errors_[lane]);
  }
  map_.for_each_in_reach(lead_.data(), limits_.data(), lanes,
                         [&](std::size_t rank, LaneMask reaching) { add(rank, group, reaching); });
}

}  // namespace rankcover
