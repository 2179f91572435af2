#include "src/index/spare_index.h"

#include "src/distance/query_set.h"
#include "src/distance/spaces/vector_spaces.h"
#include "src/index/registry.h"
#include "src/index/trial.h"

namespace rankcover {
namespace {

constexpr std::size_t kFewestQueriesToTry = 32;
constexpr double kBuildCyclesPerRow = 400;
constexpr double kBuildCyclesPerValue = 12;
// Trials are rough, and a second index takes memory.
constexpr double kLeastGain = 1.5;

// The cycles of a query that went to rows which the filter should have dismissed.
double leaked_cycles(const Cost& cost, const IndexInputs& inputs) {
  return (cost.single_pairs - 2 * static_cast<double>(for_trial(inputs.goal).count)) *
         reference_pair_cycles(inputs.points);
}

}  // namespace

const ChosenIndex& SpareIndex::choose(const ChosenIndex& usual, const IndexInputs& inputs,
                                      const Points& queries, std::span<const double> bounds, Work& spent) {
  const bool filters = inputs.frame != nullptr && usual.space_kind != SpaceKind::kFloats &&
                       usual.space_kind != SpaceKind::kMetricsOwn;
  if (!filters || (usual.name != "kd" && usual.name != "scan") || inputs.goal.epsilon != 0 ||
      queries.size() < kFewestQueriesToTry)
    return usual;
  const auto rows = static_cast<double>(inputs.points.size());
  const auto cost_on = [&](const ChosenIndex& index) {
    const Cost glance = run_trial(index, inputs.goal, queries, bounds, 3, spent);
    const std::size_t more = std::min(kLanes, queries.size() / 64);
    return more <= 3 || glance.single_pairs > rows / 8
               ? glance
               : run_trial(index, inputs.goal, queries, bounds, more, spent);
  };
  const ChosenIndex* best = &usual;
  Cost least = cost_on(usual);
  const auto leaks = [&] { return 4 * leaked_cycles(least, inputs) > least.cycles; };
  if (spare_.index && leaks()) {
    if (const Cost cost = cost_on(spare_); cost.cycles < least.cycles) {
      least = cost;
      best = &spare_;
    }
  }

  const std::size_t dimensions = inputs.frame->dimensions();
  const double build_cycles =
      rows * (kBuildCyclesPerRow + kBuildCyclesPerValue * static_cast<double>(dimensions));
  for (const auto& [kind, cycles_per_pair] : {std::pair{SpaceKind::kBytes, byte_pair_cycles(dimensions)},
                                              {SpaceKind::kSketches, byte_pair_cycles(dimensions)},
                                              {SpaceKind::kFineSketches, byte_pair_cycles(2 * dimensions)},
                                              {SpaceKind::kFloats, float_pair_cycles(*inputs.frame)}}) {
    const double pairs = best->space->chart() == inputs.frame ? least.tile_pairs : rows;
    const double saved = least.cycles - kLeastGain * pairs * cycles_per_pair;
    if (!leaks() || saved * static_cast<double>(queries.size()) < build_cycles ||
        (kind == SpaceKind::kBytes && usual.space_kind != SpaceKind::kProjected) || tried_.contains(kind))
      continue;
    ChosenIndex next{.name = usual.name,
                     .space = make_space(kind, inputs, queries),
                     .index = nullptr,
                     .trials = {},
                     .space_kind = kind};
    // Float tiles never leak, so a later batch that lies further out may want them after all.
    if (kind != SpaceKind::kFloats) tried_.insert(kind);
    if (!next.space) continue;
    next.index = find_index(next.name).build(*next.space, {Spec(next.name)});
    const Cost cost = cost_on(next);
    if (cost.cycles >= least.cycles) continue;
    if (next.name == "kd") consider_convoys(next, cost);
    // The old index goes before its space.
    std::swap(spare_, next);
    least = cost;
    best = &spare_;
  }
  return *best;
}

}  // namespace rankcover
