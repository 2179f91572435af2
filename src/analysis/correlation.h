// The distribution of distances between rows, and the correlation dimension (Grassberger and Procaccia,
// 1983).
#pragma once

#include <array>
#include <map>

#include "src/analysis/ball_sizes.h"
#include "src/analysis/spread.h"

namespace rankcover {

// The share of the pairs of different rows that are within a radius.
struct PairShare {
  double radius;
  double share;
};

struct Correlation {
  std::optional<double> dimension;
  Spread spread;  // Of the same slope in each group of centres.
  // The ends of the fitted line.
  PairShare from{};
  PairShare to{};
  std::vector<PairShare> curve;
  double twin_share = 0;  // Of all pairs. The curve leaves these out.
};

// Whole numbers, so that they add up alike in any order.
class PairCounts {
 public:
  static constexpr std::size_t kGroups = 10;

  struct Shell {
    std::int64_t number = 0;  // -1 for distance 0.
    double radius = 0;
    std::array<std::uint64_t, kGroups> pairs{};
  };

  // Centres are dealt into the groups by their number.
  void add(const BallSizes& balls, std::size_t centre);
  void add(std::span<const Shell> shells);
  [[nodiscard]] std::vector<Shell> shells() const;

  // Fits the longest straight stretch of ln(share) against ln(radius).
  [[nodiscard]] Correlation correlation() const;

 private:
  Shell& shell(std::int64_t number, double radius);

  std::map<std::int64_t, Shell> shells_;
};

}  // namespace rankcover
