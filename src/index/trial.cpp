#include "src/index/trial.h"

#include "src/core/sampling.h"
#include "src/distance/query_set.h"
#include "src/index/search.h"

namespace rankcover {
namespace {

constexpr std::size_t kScatteredQueries = 32;
constexpr std::size_t kFewestRowsToScatter = 512 * kScatteredQueries;

SearchTask trial_task(const ChosenIndex& chosen, Goal goal) {
  return {*chosen.space, *chosen.index, for_trial(goal), [](std::span<const Row>, NeighborLists&) {}};
}

Cost cost_each(const Work& work, std::size_t queries, Work& spent) {
  spent += work;
  const auto count = static_cast<double>(queries);
  return {work.cycles / count, static_cast<double>(work.tile_pairs) / count,
          static_cast<double>(work.evaluations - work.tile_pairs) / count};
}

Cost cost_of(const ChosenIndex& chosen, Goal goal, std::span<const Row> queries, Work& spent) {
  std::vector<std::uint8_t> wanted(chosen.space->points().size());
  for (const Row row : queries) wanted[row] = 1;
  return cost_each(search_stored(trial_task(chosen, goal), wanted), queries.size(), spent);
}

}  // namespace

Goal for_trial(Goal goal) {
  if (goal.by_radius()) goal.count = 512;
  return goal;
}

Cost run_trial(const ChosenIndex& chosen, Goal goal, Work& spent) {
  const TileLayout& groups = chosen.index->groups();
  // Packets are cheap in few dimensions, and vary more from place to place.
  const bool narrow = chosen.space->points().columns() <= Chart::kMostAxes;
  const std::size_t packets = narrow ? std::clamp<std::size_t>(groups.size() / 32, 1, 32)
                                     : std::clamp<std::size_t>(groups.size() / 256, 1, 8);
  std::vector<Row> queries;
  for (const Row group : sample_rows(groups.size(), packets))
    queries.insert(queries.end(), groups[group].begin(), groups[group].end());
  if ((narrow && !chosen.space->rough()) || queries.size() <= 16)
    return cost_of(chosen, goal, queries, spent);
  // A filter that lets most rows through is slow to try, and a few queries are enough to show it.
  const std::size_t rows = chosen.space->points().size();
  const Cost glance =
      cost_of(chosen, goal, std::array{queries.front(), queries[queries.size() / 2], queries.back()}, spent);
  if (glance.single_pairs > static_cast<double>(rows) / 4) return glance;
  Cost cost = cost_of(chosen, goal, queries, spent);
  if (!chosen.space->rough() || rows < kFewestRowsToScatter) return cost;
  // A filter may fail only where rows crowd, which a few packets can miss.
  const double missed =
      cost_of(chosen, goal, sample_rows(rows, kScatteredQueries), spent).single_pairs - cost.single_pairs;
  if (missed > 0) {
    cost.single_pairs += missed;
    cost.cycles += missed * reference_pair_cycles(chosen.space->points());
  }
  return cost;
}

Cost run_trial(const ChosenIndex& chosen, Goal goal, const Points& queries, std::span<const double> bounds,
               std::size_t count, Work& spent) {
  const Buffer<Row> rows = sample_rows(queries.size(), count);
  std::vector<double> own_bounds(rows.size());
  std::ranges::transform(rows, own_bounds.begin(), [&](Row row) { return bounds[row]; });
  return cost_each(search_rows(trial_task(chosen, goal), queries, rows, own_bounds), rows.size(), spent);
}

void consider_convoys(ChosenIndex& chosen, const Cost& cost) {
  constexpr double kCachedValues = 1 << 20;
  if (chosen.space->chart() != nullptr && is_dense(chosen.space->points().kind()) &&
      cost.tile_pairs * static_cast<double>(chosen.space->points().columns()) > kCachedValues)
    chosen.route = std::make_unique<ConvoyRoute>(*chosen.space, *chosen.index);
}

}  // namespace rankcover
