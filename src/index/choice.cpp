#include "src/index/choice.h"

#include "src/distance/spaces/vector_spaces.h"
#include "src/index/approximate/quick_space.h"
#include "src/index/registry.h"
#include "src/index/scan.h"
#include "src/index/search.h"
#include "src/index/trial.h"

namespace rankcover {
namespace {

// Comparing each pair once costs a little over half a scan.
constexpr double kPairsOnceShare = 0.56;
// A trial overstates the cost of projected sketches: it runs without convoys, and they also prune other
// shards' queries.
constexpr double kProjectedShare = 0.5;
constexpr double kCyclesPerOpenEntry = 180;
// Among so few rows a trial would be a large part of the whole search.
constexpr std::size_t kFewestRowsToTry = 4 * kTileRows + 1;
// Cycles a row that another space must promise to save before it is worth building.
constexpr double kWorthTrying = 1500;

struct Candidate {
  SpaceKind space;
  double cycles_per_pair;
  bool last_if_made = false;
};

// The likeliest first.
std::vector<Candidate> candidate_spaces(const Spec& spec, const IndexInputs& in) {
  if (in.frame == nullptr) return {{SpaceKind::kMetricsOwn, 0}};
  const Frame& frame = *in.frame;
  const Candidate floats{SpaceKind::kFloats, float_pair_cycles(frame)};
  const std::optional<bool> asked = spec.flag("sketch");
  if (!frame.euclidean() || !asked.value_or(spec.name() != "scan")) return {floats};

  const double byte_cycles = byte_pair_cycles(frame.dimensions());
  const Candidate sketches{SpaceKind::kSketches, byte_cycles, asked.has_value()};
  std::vector<Candidate> candidates;
  if (in.projection != nullptr && spec.name() != "scan") {
    candidates.push_back({SpaceKind::kProjected, 0, asked.has_value()});
  }
  if (asked || frame.dimensions() > 4) {
    candidates.push_back({SpaceKind::kBytes, byte_cycles, true});
  }
  const bool sketches_first = asked || frame.share() < 0.9;
  if (!sketches_first) candidates.push_back(floats);
  candidates.push_back(sketches);
  if (frame.dimensions() > Chart::kMostAxes)
    candidates.push_back({SpaceKind::kFineSketches, byte_pair_cycles(2 * frame.dimensions())});
  if (sketches_first) candidates.push_back(floats);
  return candidates;
}

// Gives up the tree where it prunes too little to beat comparing each pair once. That keeps all rows' lists
// open at once, so each entry costs more, and loose filters make many entries.
void consider_pairs_once(ChosenIndex& chosen, Cost& cost, Goal goal) {
  if (!can_search_pairs_once(*chosen.space, *chosen.index, goal)) return;
  const double pairs = kPairsOnceShare * static_cast<double>(chosen.space->points().size());
  const double entries = static_cast<double>(goal.by_radius() ? 16 : goal.count) + 2 * cost.single_pairs;
  const double saved =
      (cost.tile_pairs - pairs) * chosen.space->cycles_per_pair() - kCyclesPerOpenEntry * entries;
  if (saved <= 0) return;
  cost.cycles -= saved;
  cost.tile_pairs = pairs;
  // The tree's order still brings near rows together early.
  chosen.index = build_scan_in_order(*chosen.space, std::move(chosen.index));
  chosen.name = "scan";
  chosen.pairs_once = true;
}

// Float32 cannot tell apart the rows of tight clusters that lie very far from each other. A cover tree on the
// reference function can, and in few dimensions it still prunes.
void consider_reference_tree(ChosenIndex& chosen, Cost& cost, const IndexInputs& in, Work& spent) {
  if (in.frame == nullptr || in.frame->verbatim() || in.frame->dimensions() > Chart::kMostAxes ||
      !in.metric.symmetric())
    return;
  if (cost.single_pairs < 2000 + 4 * static_cast<double>(for_trial(in.goal).count)) return;
  ChosenIndex tree{.name = "cover", .space = in.metric.make_space(in.points), .index = nullptr, .trials = {}};
  tree.index = find_index(tree.name).build(*tree.space, {Spec(tree.name)});
  const Cost tree_cost = run_trial(tree, in.goal, spent);
  if (tree_cost.tile_pairs >= cost.single_pairs) return;
  chosen = std::move(tree);
  cost = tree_cost;
}

std::optional<ChosenIndex> repeat_choice(const Blueprint& blueprint, const IndexInputs& inputs) {
  const IndexChoice& choice = blueprint.earlier->choice;
  ChosenIndex chosen{.name = choice.name,
                     .space = make_space(choice.space, inputs),
                     .index = nullptr,
                     .trials = {},
                     .cycles_per_query = choice.cycles_per_query,
                     .space_kind = choice.space};
  if (!chosen.space) return std::nullopt;
  chosen.index = find_index(choice.name).build(*chosen.space, blueprint);
  if (choice.convoys) chosen.route = std::make_unique<ConvoyRoute>(*chosen.space, *chosen.index);
  return chosen;
}

// No trial is run: what such an index costs depends on an effort that is found later.
ChosenIndex make_approximate(Blueprint blueprint, const IndexInputs& inputs) {
  ChosenIndex chosen{.name = blueprint.spec.name(),
                     .space = make_quick_space(inputs.points, inputs.metric, inputs.frame, blueprint.spec),
                     .index = nullptr,
                     .trials = {}};
  if (blueprint.earlier != nullptr && blueprint.earlier->choice.name != chosen.name)
    blueprint.earlier = nullptr;
  blueprint.goal = inputs.goal;
  chosen.index = find_index(chosen.name).build(*chosen.space, blueprint);
  chosen.trials = chosen.index->construction_work();
  return chosen;
}

// Another space saves only on the tiles, unless the best so far spends most of its time checking them.
bool worth_trying(const Candidate& candidate, const ChosenIndex& best, const Cost& least,
                  const IndexInputs& inputs) {
  const double half_scan = kPairsOnceShare * static_cast<double>(inputs.points.size());
  const bool same_tree = best.space->chart() == inputs.frame;
  const double hoped_for = (same_tree ? least.tile_pairs : half_scan) * candidate.cycles_per_pair;
  const double tiles_now = least.tile_pairs * best.space->cycles_per_pair();
  const double at_stake =
      candidate.cycles_per_pair < best.space->cycles_per_pair() ? tiles_now : 0.8 * least.cycles;
  return !(at_stake - hoped_for < kWorthTrying);
}

ChosenIndex choose_by_trial(Blueprint blueprint, const IndexInputs& inputs) {
  const Spec& spec = blueprint.spec;
  const bool automatic = spec.name() == kAutoIndex;
  const IndexEntry& entry = automatic ? likeliest_index(inputs.metric) : find_index(spec.name());
  if (blueprint.earlier != nullptr && blueprint.earlier->choice.name != entry.name)
    blueprint.earlier = nullptr;
  if (blueprint.purpose == Purpose::kSaving) blueprint.purpose = Purpose::kQueries;
  const std::vector<Candidate> candidates = candidate_spaces(spec, inputs);

  ChosenIndex best;
  Cost least;
  Work trials;
  for (const Candidate& candidate : candidates) {
    if (best.index && !worth_trying(candidate, best, least, inputs)) continue;
    ChosenIndex next{.name = std::string(entry.name),
                     .space = make_space(candidate.space, inputs),
                     .index = nullptr,
                     .trials = {},
                     .space_kind = candidate.space};
    if (!next.space) continue;
    next.index = entry.build(*next.space, blueprint);
    Cost cost{.cycles = 0};
    if (entry.name == "scan") {
      next.pairs_once = can_search_pairs_once(*next.space, *next.index, inputs.goal);
    } else if (inputs.points.size() >= kFewestRowsToTry && (automatic || candidates.size() > 1)) {
      cost = run_trial(next, inputs.goal, trials);
      if (next.space->chart() != inputs.frame) {
        cost.cycles *= kProjectedShare;
      } else if (automatic && blueprint.purpose == Purpose::kGraph) {
        consider_pairs_once(next, cost, inputs.goal);
      }
    }
    if (cost.cycles < least.cycles) {
      least = cost;
      best = std::move(next);
    }
    if (candidate.last_if_made) break;
  }
  if (automatic) consider_reference_tree(best, least, inputs, trials);
  best.trials = trials;
  if (least.cycles > 0) best.cycles_per_query = least.cycles;
  if (entry.name == "kd") consider_convoys(best, least);
  return best;
}

}  // namespace

std::unique_ptr<Space> make_space(SpaceKind kind, const IndexInputs& in, const Points& queries) {
  if (kind == SpaceKind::kMetricsOwn) return in.metric.make_space(in.points);
  if (kind == SpaceKind::kFloats) return make_float_space(in.points, *in.frame);
  if (kind == SpaceKind::kBytes) return make_exact_byte_space(in.points, *in.frame);
  if (kind == SpaceKind::kSketches) return make_sketch_space(in.points, *in.frame, queries);
  if (kind == SpaceKind::kFineSketches) return make_fine_sketch_space(in.points, *in.frame, queries);
  return in.projection == nullptr ? nullptr : make_projected_space(in.points, *in.projection);
}

ChosenIndex choose_index(const Blueprint& blueprint, const IndexInputs& inputs) {
  if (is_approximate(blueprint.spec)) return make_approximate(blueprint, inputs);
  if (blueprint.earlier != nullptr && blueprint.earlier->same_chart) {
    if (std::optional<ChosenIndex> again = repeat_choice(blueprint, inputs)) return std::move(*again);
  }
  return choose_by_trial(blueprint, inputs);
}

}  // namespace rankcover
