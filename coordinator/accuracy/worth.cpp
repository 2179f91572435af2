#include "coordinator/accuracy/worth.h"

#include "coordinator/collectives.h"
#include "src/index/approximate/quick_space.h"

namespace rankcover {
namespace {

// Of a full scan: comparing each pair once, and what principal axes leave of that.
constexpr double kOnceShare = 0.56;
constexpr double kAxesShare = 0.25;

double wanted_by(Goal goal) { return goal.by_radius() ? 10 : static_cast<double>(goal.count); }
// Keeping and verifying the neighbours themselves, by any method.
double neighbor_cycles(Goal goal) { return 600 * wanted_by(goal); }

}  // namespace

Spec likeliest_approximate_index(const Metric& metric, Goal goal, bool graph) {
  if (graph && !goal.by_radius()) return Spec("descent");
  const bool discrete =
      metric.hash_family() == HashFamily::kBitSampling || metric.hash_family() == HashFamily::kMinHash;
  return Spec(goal.by_radius() && discrete ? "lsh" : "rct");
}

double foreseen_exact_cycles(Transport& transport, const Setting& setting, std::size_t own_rows) {
  const auto rows = static_cast<double>(sum_over_ranks(transport, own_rows));
  if (setting.frame == nullptr || setting.chart.share() >= 0.8) return 0;
  return neighbor_cycles(setting.goal) + rows * quick_pair_cycles(*setting.frame) * kOnceShare *
                                             (setting.projection != nullptr ? kAxesShare : 1);
}

double tried_exact_cycles(Transport& transport, const Shard& shard) {
  const auto rows = static_cast<double>(sum_over_ranks(transport, shard.points().size()));
  const ChosenIndex& chosen = shard.chosen();
  double cycles = 0;
  if (chosen.index) {
    const bool scans = chosen.pairs_once || chosen.cycles_per_query == kInfinity;
    cycles = scans ? rows * chosen.space->cycles_per_pair() * (chosen.pairs_once ? kOnceShare : 1)
                   : chosen.cycles_per_query;
  }
  return most_over_ranks(transport, cycles);
}

bool approximation_may_pay(double exact_cycles, const Setting& setting) {
  const double pair_cycles = setting.frame != nullptr ? quick_pair_cycles(*setting.frame) : 1;
  return exact_cycles >
         12000 + neighbor_cycles(setting.goal) + (2000 + 30 * wanted_by(setting.goal)) * pair_cycles;
}

}  // namespace rankcover
