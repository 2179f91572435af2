#include "coordinator/store/shard_set.h"

#include "coordinator/collectives.h"
#include "coordinator/moving.h"
#include "coordinator/store/approximation.h"
#include "coordinator/store/shard_names.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

Goal goal_for(const SearchRequest& search) {
  return {.count = search.k.value_or(Goal::kAll), .radius = search.radius, .epsilon = search.epsilon};
}

bool wipes_columns(const Schema& schema) { return std::ranges::count(schema.search.metric.weights, 0) != 0; }

void set_aside(const OwnedRows& rows, const Metric& metric, Holdings& held) {
  if (wipes_columns(held.schema)) return held.aside.append(rows);
  if (!metric.zero_row_distance()) return;
  std::vector<Row> zeros;
  for (Row row = 0; row < rows.ids.size(); ++row) {
    if (metric.is_zero_row(rows.points[row])) zeros.push_back(row);
  }
  held.aside.append(rows.gather(zeros));
}

}  // namespace

ShardSet::ShardSet(Transport& transport, Holdings held, bool may_approximate)
    : transport_(transport), held_(std::move(held)), goal_(goal_for(held_.schema.search)) {
  open(may_approximate);
}

void ShardSet::open(bool may_approximate) {
  double longest = 0;
  agree(transport_, [&] {
    const std::unique_ptr<Metric> metric = held_.schema.metric();
    for (HeldShard& shard : held_.shards) {
      if (held_.lasting) set_aside(shard.rows, *metric, held_);
      const std::vector<Id> zero_ids = make_searchable(held_.schema, *metric, shard.rows);
      held_.zero_ids.insert(held_.zero_ids.end(), zero_ids.begin(), zero_ids.end());
      longest = std::max(longest, metric->measure_longest(shard.rows.points));
    }
  });
  std::ranges::sort(held_.zero_ids);
  if (!held_.in_shards) held_.sample = draw_sample(transport_, held_.shards.front().rows, transport_.size());
  geometry_.emplace(transport_, held_.schema, longest, held_.sample, held_.rows,
                    held_.same_chart ? &held_.tables.axes : nullptr);
  held_.tables.axes = geometry_->plan().axes();
  if (!std::exchange(held_.in_shards, true)) {
    OwnedRows& rows = held_.shards.front().rows;
    const Buffer<std::uint32_t> owners = cut_evenly(*geometry_, rows, transport_.size());
    rows = move_rows(transport_, std::move(rows), owners);
  }

  SearchRequest& search = held_.schema.search;
  if (const auto approximation =
          may_approximate ? worthwhile_approximation(transport_, search, geometry_->plan().setting(goal_),
                                                     held_.shards.front().rows.ids.size(), held_.lasting)
                          : std::nullopt) {
    search.index = approximation->index;
    if (!held_.lasting) most_cycles_ = approximation->most_cycles;
  }
  agree(transport_, [&] {
    for (HeldShard& shard : std::exchange(held_.shards, {})) {
      shards_.push_back(std::make_unique<Shard>(
          std::move(shard.rows), geometry_->plan().setting(goal_),
          Blueprint{.spec = search.index, .seed = search.seed, .purpose = Purpose::kQueries},
          std::move(shard.index), held_.same_chart));
    }
  });
  held_.same_chart = true;
  scatter_.emplace(transport_, geometry_->plan().chart(), shards_);
  aim(goal_);
}

bool ShardSet::holds(Id id) const {
  return std::ranges::binary_search(held_.zero_ids, id) ||
         std::ranges::any_of(shards_,
                             [&](const auto& shard) { return std::ranges::binary_search(shard->ids(), id); });
}

Holdings ShardSet::copy_holdings() const {
  Holdings copy = held_;
  if (wipes_columns(held_.schema)) {
    copy.shards.push_back({std::exchange(copy.aside, {})});
    copy.zero_ids.clear();
    copy.in_shards = false;
    return copy;
  }
  for (const std::unique_ptr<Shard>& shard : shards_)
    copy.shards.push_back({shard->copy_rows(), shard->save()});
  return copy;
}

void ShardSet::search_for(const SearchRequest& search) {
  held_.schema.search = search;
  watch_.reset();
  aim(goal_for(search));
  if (held_.rows != 0) calibrate_effort();
}

void ShardSet::aim(Goal goal) {
  goal_ = goal;
  std::vector<std::span<const Id>> ids(shards_.size());
  std::ranges::transform(shards_, ids.begin(), &Shard::ids);
  zero_rows_.emplace(transport_, held_.zero_ids, ids, metric(), goal_);
}

std::vector<Shard*> ShardSet::own_shards() const {
  std::vector<Shard*> shards(shards_.size());
  std::ranges::transform(shards_, shards.begin(), &std::unique_ptr<Shard>::get);
  return shards;
}

std::uint64_t ShardSet::fallback_rows() const {
  std::uint64_t rows = 0;
  for (const std::unique_ptr<Shard>& shard : shards_) rows += shard->work().fallback_rows;
  return rows;
}

void ShardSet::calibrate_effort(std::uint64_t queries_at_hand) {
  SearchRequest& search = held_.schema.search;
  if (!is_approximate(search.index)) return;
  const std::vector<Shard*> shards = own_shards();
  const std::uint64_t earlier = fallback_rows();
  // A stored row finds itself.
  Goal own = goal_;
  if (!own.by_radius()) ++own.count;
  const Calibration calibration = calibrate(transport_, shards, own, search);
  if (calibration.cycles_per_query > most_cycles_) {
    search.index = Spec(kAutoIndex);
    for (Shard* shard : shards) {
      shard->aim(goal_);
      shard->reindex({.spec = search.index, .seed = search.seed, .purpose = Purpose::kQueries});
    }
  } else {
    goal_.effort = own.effort = calibration.effort;
    watch_.emplace(queries_at_hand < RecallWatch::kFewestToJudge
                       ? std::optional(measure_recall(transport_, shards, own, search))
                       : std::nullopt);
  }
  trial_fallback_rows_ += fallback_rows() - earlier;
}

void ShardSet::make_room_for(Kind kind) {
  if (!held_.schema.too_narrow_for(kind)) return;
  scatter_.reset();
  if (watch_) watch_->forget_queries();
  for (std::unique_ptr<Shard>& shard : shards_) {
    earlier_work_ += shard->work();
    held_.shards.push_back({shard->copy_rows(), shard->save()});
    shard.reset();
  }
  shards_.clear();
  held_.make_room_for(kind);
  open(false);
}

NeighborLists ShardSet::answer(const Points& queries) {
  std::vector<Row> directed;
  for (Row query = 0; query < queries.size(); ++query) {
    if (!metric().is_zero_row(queries[query])) directed.push_back(query);
  }
  const bool all_directed = directed.size() == queries.size();
  const Points gathered = all_directed ? Points() : queries.gather(directed);
  const Points& searched = all_directed ? queries : gathered;
  if (watch_) {
    const std::uint64_t earlier = fallback_rows();
    watch_->observe(transport_, own_shards(), goal_, held_.schema.search, searched);
    trial_fallback_rows_ += fallback_rows() - earlier;
  }
  NeighborLists found = scatter_->answer(searched, goal_);
  if (all_directed && zero_rows_->as_neighbors().empty()) return found;

  NeighborLists lists;
  Buffer<Neighbor> merged;
  for (std::size_t query = 0, next = 0; query < queries.size(); ++query) {
    if (next < directed.size() && directed[next] == query) {
      merge_nearest(found[next++], zero_rows_->as_neighbors(), goal_.count, merged);
      lists.push_back(merged);
    } else {
      lists.push_back(zero_rows_->answer());
    }
  }
  return lists;
}

void ShardSet::summarize(JobSummary& summary) const {
  summary.input = held_.description;
  summary.rows = held_.rows;
  summary.zero_rows = zero_rows_->total();
  summary.points = held_.zero_ids.size();
  Work work = earlier_work_;
  for (const std::unique_ptr<Shard>& shard : shards_) {
    add_name(summary.index, shard->index_name());
    add_name(summary.space, shard->space_name());
    summary.points += shard->ids().size();
    work += shard->work();
  }
  summary.distance_evaluations = work.evaluations;
  summary.fallback_rows = work.fallback_rows - trial_fallback_rows_;
  summary.effort = goal_.effort;
  if (watch_) watch_->summarize(summary);
}

}  // namespace rankcover
