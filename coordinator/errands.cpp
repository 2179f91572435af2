#include "coordinator/errands.h"

#include "src/core/parallel.h"
#include "src/distance/kernels/float_tiles.h"

namespace rankcover {

Errands::Errands(const Shard& shard, std::span<const ShardSummary> summaries, std::size_t own_rank,
                 const Answers& answers, std::span<const std::uint8_t> wanted, bool meeting)
    : shard_(shard),
      summaries_(summaries),
      own_rank_(own_rank),
      answers_(answers),
      wanted_(wanted),
      meeting_(meeting),
      waiting_(summaries.size()) {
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
  while (true) {
    const bool last = next_group_ == shard_.groups().size();
    for (std::size_t step = 1; step < waiting_.size(); ++step) {
      const std::size_t rank = (own_rank_ + step) % waiting_.size();
      std::vector<Row>& points = waiting_[rank];
      if (points.empty() || (points.size() < block_ && !last)) continue;
      std::vector<Row> rest(points.data() + std::min(block_, points.size()), points.data() + points.size());
      points.resize(points.size() - rest.size());
      return std::pair(rank, std::exchange(points, std::move(rest)));
    }
    if (last) return std::nullopt;
    const std::size_t end = std::min(shard_.groups().size(), next_group_ + 16);
    for (; next_group_ < end; ++next_group_)
      meeting_ ? send_to_meet(next_group_) : route(shard_.groups()[next_group_]);
  }
}

void Errands::send_to_meet(std::size_t group) {
  const std::span<const Row> points = shard_.groups()[group];
  for (std::size_t rank = 0; rank < (group < half_of_groups(shard_) ? waiting_.size() : own_rank_); ++rank) {
    if (rank != own_rank_) waiting_[rank].insert(waiting_[rank].end(), points.begin(), points.end());
  }
}

void Errands::route(std::span<const Row> group) {
  const Chart& chart = shard_.setting().chart;
  for (const Row point : group) {
    answers_.prefetch_entry(point);
    if (shard_.setting().projection == nullptr) shard_.points().prefetch(point);
  }
  shard_.locate(group, Role::kQuery, lead_.data(), errors_.data());
  LaneMask lanes = 0;
  for (std::size_t lane = 0; lane < group.size(); ++lane) {
    if (!wanted_.empty() && wanted_[group[lane]] == 0) continue;
    lanes |= lane_bit(lane);
    limits_[lane] =
        chart.limit_for(shard_.points()[group[lane]], answers_.bound(group[lane]).distance, errors_[lane]);
  }
  for (std::size_t rank = 0; rank < summaries_.size(); ++rank) {
    if (rank == own_rank_ || summaries_[rank].points == 0) continue;
    LaneMask reaching =
        lanes_reaching_box(chart.axes(), lead_.data(), summaries_[rank].box.data(), limits_.data(), lanes);
    while (reaching != 0) waiting_[rank].push_back(group[pop_lane(reaching)]);
  }
}

}  // namespace rankcover
