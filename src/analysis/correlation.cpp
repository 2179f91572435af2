#include "src/analysis/correlation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rankcover {
namespace {

struct LogPoint {
  double radius;
  double pairs;
  std::array<std::uint64_t, PairCounts::kGroups> by_group{};
};

struct FittedLine {
  double slope;
  double offset;

  [[nodiscard]] double at(double log_radius) const { return offset + slope * log_radius; }
};

// By least squares, through at least two points.
FittedLine fit_line(std::span<const LogPoint> points) {
  const auto count = static_cast<double>(points.size());
  double mean_radius = 0;
  double mean_pairs = 0;
  for (const LogPoint& point : points) {
    mean_radius += point.radius / count;
    mean_pairs += point.pairs / count;
  }
  double squares = 0;
  double products = 0;
  for (const LogPoint& point : points) {
    squares += (point.radius - mean_radius) * (point.radius - mean_radius);
    products += (point.radius - mean_radius) * (point.pairs - mean_pairs);
  }
  return {products / squares, mean_pairs - products / squares * mean_radius};
}

// Few pairs are noisy, and where many are within reach the data's edge bends the curve. Points are thinned to
// even steps in the count.
std::vector<LogPoint> points_to_fit(std::span<const LogPoint> points) {
  constexpr double kStep = 0.1;
  const double all = points.back().pairs;
  const auto between = [&](double least, double most) {
    std::vector<LogPoint> chosen;
    for (const LogPoint& point : points) {
      if (point.pairs < least || point.pairs > most) continue;
      if (chosen.empty() ||
          (point.pairs >= chosen.back().pairs + kStep && point.radius > chosen.back().radius))
        chosen.push_back(point);
    }
    return chosen;
  };
  const std::vector<LogPoint> usual = between(std::min(std::log(200), all - std::log(50)), all - std::log(4));
  return usual.size() >= 2 ? usual : between(0, all);
}

// The run that spans the largest factor in the count, with every point within 5% of its line.
std::span<const LogPoint> straight_stretch(std::span<const LogPoint> points) {
  constexpr double kTolerance = 0.05;
  const auto height = [](std::span<const LogPoint> run) { return run.back().pairs - run.front().pairs; };
  std::span<const LogPoint> best = points.first(2);
  for (std::size_t first = 0; first < points.size(); ++first) {
    for (auto run = points.subspan(first); height(run) > height(best); run = run.first(run.size() - 1)) {
      const FittedLine line = fit_line(run);
      const auto near = [&](const LogPoint& point) {
        return std::abs(point.pairs - line.at(point.radius)) <= kTolerance;
      };
      if (std::ranges::all_of(run, near)) best = run;
    }
  }
  return best;
}

Spread spread_of_slopes(std::span<const LogPoint> stretch) {
  std::vector<double> slopes;
  for (std::size_t group = 0; group < PairCounts::kGroups; ++group) {
    std::vector<LogPoint> own;
    for (const LogPoint& point : stretch) {
      if (point.by_group[group] != 0)
        own.push_back({point.radius, std::log(static_cast<double>(point.by_group[group]))});
    }
    if (own.size() >= 2) slopes.push_back(fit_line(own).slope);
  }
  return spread_of(slopes);
}

}  // namespace

PairCounts::Shell& PairCounts::shell(std::int64_t number, double radius) {
  Shell& found = shells_[number];
  found.number = number;
  found.radius = std::max(found.radius, radius);
  return found;
}

void PairCounts::add(const BallSizes& balls, std::size_t centre) {
  std::uint64_t nearer = balls.twins();
  shell(-1, 0).pairs[centre % kGroups] += nearer;
  std::int64_t number = balls.first_shell();
  for (const BallSizes::Shell& next : balls.shells()) {
    if (next.within != nearer) shell(number, next.radius).pairs[centre % kGroups] += next.within - nearer;
    nearer = next.within;
    ++number;
  }
}

void PairCounts::add(std::span<const Shell> shells) {
  for (const Shell& other : shells) {
    auto& pairs = shell(other.number, other.radius).pairs;
    std::ranges::transform(pairs, other.pairs, pairs.begin(), std::plus());
  }
}

std::vector<PairCounts::Shell> PairCounts::shells() const {
  std::vector<Shell> all;
  all.reserve(shells_.size());
  for (const auto& [number, counts] : shells_) all.push_back(counts);
  return all;
}

Correlation PairCounts::correlation() const {
  const auto sum = [](const auto& pairs) {
    return static_cast<double>(std::reduce(pairs.begin(), pairs.end()));
  };
  Correlation result;
  std::vector<LogPoint> points;
  std::array<std::uint64_t, kGroups> within{};
  double twins = 0;
  for (const auto& [number, counts] : shells_) {
    if (counts.radius == 0) {
      twins = sum(counts.pairs);
      continue;
    }
    std::ranges::transform(within, counts.pairs, within.begin(), std::plus());
    points.push_back({std::log(counts.radius), std::log(sum(within)), within});
    result.curve.push_back({counts.radius, sum(within)});
  }
  const double all = sum(within);
  result.twin_share = twins / (twins + all);
  for (PairShare& point : result.curve) point.share /= all;
  if (!points.empty()) points = points_to_fit(points);
  if (points.size() < 2) return result;

  const std::span<const LogPoint> stretch = straight_stretch(points);
  const FittedLine line = fit_line(stretch);
  const auto on_line = [&](const LogPoint& point) {
    return PairShare{std::exp(point.radius), std::exp(line.at(point.radius)) / all};
  };
  result.dimension = line.slope;
  result.spread = spread_of_slopes(stretch);
  result.from = on_line(stretch.front());
  result.to = on_line(stretch.back());
  return result;
}

}  // namespace rankcover
