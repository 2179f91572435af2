#include "coordinator/accuracy/recall_sample.h"

#include <cfloat>

#include "coordinator/collectives.h"
#include "src/core/random.h"

namespace rankcover {
namespace {

constexpr double kStandardErrors = 2.5;
constexpr std::size_t kMostSampleRows = 16384;

// There must be enough misses to count, and more rows cost little beside a large job.
std::size_t rows_to_sample(double total_rows, Goal goal, double target) {
  const double each = goal.by_radius() ? 4 : std::max(1.0, static_cast<double>(goal.count) - 1);
  const double rows =
      std::max({512.0, std::min(total_rows / 512, 2048.0), 2048 / each, 40 / (each * (1 - target))});
  return static_cast<std::size_t>(std::min<double>(rows, kMostSampleRows));
}

// Each run of `step` rows gives one row to either use.
template <class IdOf>
std::vector<Row> pick_rows(std::size_t size, std::size_t step, std::uint64_t seed, RecallSample::Use use,
                           const IdOf& id_of) {
  std::vector<Row> rows;
  for (std::size_t first = 0; step != 0 && first < size; first += step) {
    RandomStream random(seed, id_of(first));
    std::size_t place = random.below(step);
    if (use == RecallSample::Use::kMeasurement && step > 1)
      place = (place + 1 + random.below(step - 1)) % step;
    if (first + place < size) rows.push_back(static_cast<Row>(first + place));
  }
  return rows;
}

}  // namespace

RecallSample::RecallSample(Transport& transport, std::span<Shard* const> shards, Goal goal, double target,
                           std::uint64_t seed, Use use, const Points* outside)
    : transport_(transport), shards_(shards), goal_(goal), target_(target), outside_(outside) {
  std::pair<double, double> own;  // Rows and bytes.
  for (const Shard* shard : shards) {
    own.first += static_cast<double>(shard->ids().size());
    own.second += static_cast<double>(shard->points().bytes().size());
  }
  if (outside != nullptr) own = {outside->size(), outside->bytes().size()};
  double rows = 0;
  double bytes = 1;
  for (const auto& [its_rows, its_bytes] : gather_all(transport, own)) {
    rows += its_rows;
    bytes += its_bytes;
  }
  const auto most = static_cast<std::size_t>(
      std::min({outside != nullptr ? rows : rows / 2, 0x1p29 * rows / bytes, double{kMostSampleRows}}));
  const std::size_t enough = rows_to_sample(rows, goal, target);
  // A radius may hold every row, or for most rows none, so there the sample grows step by step.
  for (std::size_t wanted = std::min(goal.by_radius() ? 16 : enough, most);;
       wanted = std::min(4 * wanted, most)) {
    draw(wanted == 0 ? 0 : static_cast<std::size_t>(rows) / wanted, seed, use);
    truth_ = search(0);
    if (!goal.by_radius() || wanted == most) break;
    const Accuracy seen = judge(truth_);
    if (seen.rows >= 0.75 * static_cast<double>(enough) || seen.neighbors > 0x1p21) break;
  }
}

Points RecallSample::draw_stored(std::size_t step, std::uint64_t seed, Use use) {
  homes_.clear();
  points_.clear();
  ids_.clear();
  Points own;
  for (std::size_t home = 0; home < shards_.size(); ++home) {
    const Shard& shard = *shards_[home];
    const std::size_t first_point = points_.size();
    for (const Row row :
         pick_rows(shard.ids().size(), step, seed, use, [&](std::size_t at) { return shard.ids()[at]; })) {
      homes_.push_back(home);
      points_.push_back(shard.point_of(row));
      ids_.push_back(shard.ids()[row]);
    }
    if (points_.size() > first_point)
      own.append(shard.points().gather(std::span(points_).subspan(first_point)));
  }
  return own;
}

void RecallSample::draw(std::size_t step, std::uint64_t seed, Use use) {
  const Points own = outside_ != nullptr
                         ? outside_->gather(pick_rows(outside_->size(), step, seed, use, std::identity()))
                         : draw_stored(step, seed, use);
  queries_ = {};
  firsts_ = {0};
  for (const Points& part : gather_all(transport_, own)) {
    if (part.size() != 0) queries_.append(part);
    firsts_.push_back(queries_.size());
  }
}

NeighborLists RecallSample::search(double effort) const {
  Goal goal = goal_;
  goal.effort = effort;
  std::vector<std::vector<NeighborLists>> replies(transport_.size());
  for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
    // As in a job, only a row's own shard gets it without a bound, and so falls back on a scan.
    std::vector<Neighbor> bounds(queries_.size(), {std::min(goal.radius, DBL_MAX), ~Id{0}});
    for (std::size_t i = 0; i < homes_.size(); ++i) {
      if (homes_[i] == shard) bounds[firsts_[transport_.rank()] + i].distance = goal.radius;
    }
    shards_[shard]->aim(goal);
    const NeighborLists found = shards_[shard]->search(queries_, bounds);
    for (std::size_t rank = 0; rank < replies.size(); ++rank) {
      NeighborLists& reply = replies[rank].emplace_back();
      for (std::size_t query = firsts_[rank]; query < firsts_[rank + 1]; ++query)
        reply.push_back(found[query]);
    }
  }
  const std::size_t own = firsts_[transport_.rank() + 1] - firsts_[transport_.rank()];
  Answers merged(own, goal, 0);
  for (const std::vector<NeighborLists>& from_rank : trade(transport_, std::move(replies))) {
    for (const NeighborLists& reply : from_rank) {
      for (std::size_t i = 0; i < own; ++i) merged.merge(i, reply[i]);
    }
  }
  return merged.lists();
}

Accuracy RecallSample::judge(const NeighborLists& found) const {
  Accuracy own;
  std::vector<Neighbor> theirs;
  std::vector<Neighbor> true_ones;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (outside_ != nullptr) {
      own.add(found[i], truth_[i]);
      continue;
    }
    drop_self(found[i], ids_[i], goal_.count, theirs);
    drop_self(truth_[i], ids_[i], goal_.count, true_ones);
    own.add(theirs, true_ones);
  }
  return sum_over_ranks(transport_, own);
}

double RecallSample::assured_recall(const Accuracy& accuracy) const {
  if (goal_.count == 1 && outside_ == nullptr) return 1;  // Nothing is wanted but the row itself.
  if (accuracy.rows == 0) return 0;
  // A sample that happens to have few misses also understates its own error.
  const double least_error =
      std::sqrt(target_ * (1 - target_) / std::min(accuracy.neighbors, 16 * accuracy.rows));
  return accuracy.recall() - kStandardErrors * std::max(accuracy.recall_error(), least_error);
}

}  // namespace rankcover
