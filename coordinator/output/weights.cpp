#include "coordinator/output/weights.h"

#include <cmath>

namespace rankcover {
namespace {

// Ties at rho may make up the whole sum, so UMAP keeps sigma above a thousandth of the mean distance.
constexpr double kSteepest = 1000;

// The logarithm of the sum is convex and falls with the steepness, so Newton's steps rise to the root.
double find_steepness(std::span<const Neighbor> gaps, double target) {
  double steepness = 0;
  for (int step = 0; step < 100 && steepness < kSteepest; ++step) {
    double sum = 0;
    double slope = 0;
    for (const Neighbor& gap : gaps) {
      const double weight = std::exp(-gap.distance * steepness);
      sum += weight;
      slope += weight * gap.distance;
    }
    if (sum - target < 1e-9) break;
    steepness = slope > 0 ? steepness + std::log(sum / target) * sum / slope : kSteepest;
  }
  return std::min(steepness, kSteepest);
}

}  // namespace

void weigh_as_umap(std::span<Neighbor> list) {
  const auto with_self = static_cast<double>(list.size() + 1);
  const auto nearest = std::ranges::upper_bound(list, 0.0, {}, &Neighbor::distance);
  const double rho = nearest == list.end() ? 0 : nearest->distance;
  double total = 0;
  for (const Neighbor& neighbor : list) total += neighbor.distance;
  // Gaps are in units of the mean distance, so that the data's scale does not matter.
  for (Neighbor& neighbor : list)
    neighbor.distance = neighbor.distance > rho ? (neighbor.distance - rho) / total * with_self : 0;
  const double steepness = find_steepness(list, std::log2(with_self));
  for (Neighbor& neighbor : list) neighbor.distance = std::exp(-neighbor.distance * steepness);
}

}  // namespace rankcover
