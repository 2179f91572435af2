#include "src/analysis/ball_sizes.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rankcover {
namespace {

// The exponent and six bits of the mantissa. A shell includes its outer edge.
std::int64_t shell_of(double radius) { return (std::bit_cast<std::int64_t>(radius) - 1) >> 46; }

}  // namespace

BallSizes::BallSizes(std::span<const double> nearest, std::span<const double> sampled, std::uint64_t others)
    : counted_(nearest.size()) {
  constexpr std::uint64_t kFewestHits = 16;
  // Rows that tie with the last listed one may be missing from the list, so the sample speaks for them too.
  const double edge = nearest.back();
  const std::span<const double> inside(nearest.begin(), std::ranges::lower_bound(nearest, edge));
  double least = HUGE_VAL;
  double most = edge;
  std::uint64_t outside = 0;
  for (const double radius : sampled) {
    outside += radius >= edge ? 1 : 0;
    most = std::max(most, radius);
    least = radius > 0 ? std::min(least, radius) : least;
  }
  if (edge > 0) least = std::min(least, *std::ranges::upper_bound(nearest, 0.0));
  if (most > 0) {
    first_ = shell_of(least);
    shells_.resize(static_cast<std::size_t>(shell_of(most) - first_ + 1));
  }

  // Place 0 is the twins'.
  std::vector<std::uint64_t> hits(shells_.size() + 1);
  const auto place_of = [&](double radius) {
    return radius == 0 ? 0 : static_cast<std::size_t>(shell_of(radius) - first_ + 1);
  };
  const auto shell_at = [&](std::size_t place) -> Shell& { return place == 0 ? twins_ : shells_[place - 1]; };
  const auto see = [&](double radius) {
    const std::size_t place = place_of(radius);
    shell_at(place).radius = std::max(shell_at(place).radius, radius);
    return place;
  };
  for (const double radius : inside) ++shell_at(see(radius)).within;
  for (const double radius : sampled) {
    if (radius >= edge) ++hits[see(radius)];
  }

  const double weight = static_cast<double>(others - inside.size()) / static_cast<double>(outside);
  std::uint64_t counted = 0;
  std::uint64_t hit = 0;
  for (std::size_t place = 0; place < hits.size(); ++place) {
    Shell& shell = shell_at(place);
    counted += shell.within;
    hit += hits[place];
    shell.within = counted + static_cast<std::uint64_t>(std::llround(weight * static_cast<double>(hit)));
    shell.reliable = place < place_of(edge) || hit >= kFewestHits || sampled.size() == others;
  }
}

std::optional<double> BallSizes::expansion_dimension() const {
  constexpr std::uint64_t kFewestRows = 10;
  const auto shell_at = [&](std::int64_t place) {
    if (place < 0 || shells_.empty()) return twins_;
    return shells_[std::min(static_cast<std::size_t>(place), shells_.size() - 1)];
  };
  std::optional<double> most;
  for (std::int64_t place = -1; place < std::ssize(shells_); ++place) {
    const Shell inner = shell_at(place);
    const Shell outer = shell_at(place + kShellsPerDoubling);
    if (!inner.reliable || inner.within + 1 < kFewestRows) continue;
    // The largest ratio would otherwise be the luckiest sample's.
    const std::uint64_t grown = outer.reliable ? outer.within : counted_;
    most = std::max(most.value_or(2), static_cast<double>(grown + 1) / static_cast<double>(inner.within + 1));
  }
  return most ? std::optional(std::log2(*most)) : std::nullopt;
}

}  // namespace rankcover
