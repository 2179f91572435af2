// Each rank keeps a few blocks of queries under way and serves whatever arrives, so messages overlap with
// searching and memory stays bounded. Where every shard is in reach, this circulates all blocks round the
// ranks.
//
// If no shard can prune, two shards instead meet: each pair of their rows is compared once, half on either
// rank. The lower rank sends its first half of groups to be met by all of the other's, and meets the other's
// rows with its second half.
#include "coordinator/routing.h"

#include <map>
#include <thread>

#include "coordinator/collectives.h"
#include "src/core/parallel.h"
#include "src/distance/kernels/float_tiles.h"

namespace rankcover {
namespace {

constexpr std::size_t kBlocksUnderWay = 4;

// A block of queries with their bounds, or the reply to it.
struct Letter {
  std::uint64_t number = 0;
  bool is_reply = false;
  OwnedRows queries;  // With ids only for a meeting.
  std::vector<Neighbor> bounds;
  NeighborLists found;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(number, is_reply, queries, bounds, found);
  }
};

using Summaries = std::span<const ShardSummary>;

std::size_t half_of_groups(const Shard& shard) { return shard.groups().size() / 2; }

// For each of some shards, the points of a run of groups whose bounds reach it, near ones together.
class Errands {
 public:
  Errands(const Shard& shard, Summaries summaries, std::size_t own_rank, const Answers& answers,
          std::span<const std::uint8_t> wanted, bool meeting)
      : shard_(shard),
        summaries_(summaries),
        own_rank_(own_rank),
        answers_(answers),
        wanted_(wanted),
        meeting_(meeting),
        waiting_(summaries.size()) {
    // Blocks of about a megabyte, queries and replies together, but at least a convoy for each thread.
    const Goal goal = shard.setting().goal;
    const std::size_t bytes =
        shard.points().bytes().size() / std::max<std::size_t>(1, shard.points().size()) +
        sizeof(Neighbor) * (goal.by_radius() ? 64 : goal.count);
    block_ = round_up(std::clamp<std::size_t>((1 << 20) / bytes, 1, 4096),
                      ConvoyRoute::kPackets * kLanes * thread_count());
  }

  [[nodiscard]] double fraction_done() const {
    return static_cast<double>(next_group_) /
           static_cast<double>(std::max<std::size_t>(1, shard_.groups().size()));
  }

  // A rank and a block of points for it, or nothing once all have been handed out.
  std::optional<std::pair<std::size_t, std::vector<Row>>> next() {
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

 private:
  void send_to_meet(std::size_t group) {
    const std::span<const Row> points = shard_.groups()[group];
    for (std::size_t rank = 0; rank < (group < half_of_groups(shard_) ? waiting_.size() : own_rank_);
         ++rank) {
      if (rank != own_rank_) waiting_[rank].insert(waiting_[rank].end(), points.begin(), points.end());
    }
  }

  void route(std::span<const Row> group) {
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

  alignas(64) std::array<float, Chart::kMostAxes * kLanes> lead_{};
  PerLane<float> errors_{};
  PerLane<float> limits_{};
  const Shard& shard_;
  Summaries summaries_;
  std::size_t own_rank_;
  const Answers& answers_;
  std::span<const std::uint8_t> wanted_;
  bool meeting_;
  std::vector<std::vector<Row>> waiting_;
  std::size_t block_;
  std::size_t next_group_ = 0;
};

}  // namespace

Router::Router(Transport& transport, Shard& shard) : transport_(transport), shard_(shard) {
  if (transport.size() > 1)
    summaries_ =
        gather_all(transport, ShardSummary{shard.points().size(), shard.can_meet(), shard.bounding_box()});
}

void Router::complete(Answers& answers, std::span<const std::uint8_t> wanted, bool single_pass,
                      const std::function<void(double)>& report) {
  if (transport_.size() == 1) return;
  const bool meeting = single_pass && std::ranges::all_of(summaries_, &ShardSummary::can_meet);
  Errands errands(shard_, summaries_, transport_.rank(), answers, wanted, meeting);
  std::map<std::uint64_t, std::vector<Row>> under_way;
  std::uint64_t sent = 0;
  for (bool more = true; more || !under_way.empty() || !transport_.all_finished();) {
    while (more && under_way.size() < kBlocksUnderWay) {
      auto errand = errands.next();
      more = errand.has_value();
      if (!more) break;
      Letter letter{.number = sent++,
                    .queries = {shard_.points().gather(errand->second), {}},
                    .bounds = {},
                    .found = {}};
      for (const Row point : errand->second) {
        letter.bounds.push_back(answers.bound(point));
        if (meeting) letter.queries.ids.push_back(shard_.ids()[point]);
      }
      transport_.post(errand->first, to_wire(letter));
      under_way.emplace(letter.number, std::move(errand->second));
      report(errands.fraction_done());
    }

    const std::optional<Transport::Message> message = transport_.poll();
    if (!message) {
      std::this_thread::yield();
      continue;
    }
    const auto letter = from_wire<Letter>(message->bytes);
    if (letter.is_reply) {
      const std::vector<Row> points = std::move(under_way.extract(letter.number).mapped());
      for (const Row point : points) answers.prefetch_entry(point);
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (i + 4 < points.size() && !letter.found[i + 4].empty()) answers.prefetch_list(points[i + 4]);
        answers.merge(points[i], letter.found[i]);
      }
    } else {
      const std::size_t first_group = message->source > transport_.rank() ? half_of_groups(shard_) : 0;
      NeighborLists found = meeting ? shard_.meet(letter.queries, letter.bounds, first_group, answers)
                                    : shard_.search(letter.queries.points, letter.bounds);
      transport_.post(message->source, to_wire(Letter{letter.number, true, {}, {}, std::move(found)}));
    }
  }
}

}  // namespace rankcover
