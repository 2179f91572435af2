#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "src/analysis/ball_sizes.h"
#include "src/analysis/local_dimension.h"
#include "src/analysis/spread.h"
#include "src/core/random.h"

namespace rankcover {
namespace {

std::vector<double> radii_in_dimension(double dimension, std::size_t count) {
  std::vector<double> radii(count);
  for (std::size_t i = 0; i < count; ++i) radii[i] = std::pow(static_cast<double>(i + 1), 1 / dimension);
  return radii;
}

TEST(LocalDimension, IsExactWhereCountsGrowAsAPowerOfTheRadius) {
  for (const double dimension : {1.0, 2.5, 150.0})
    EXPECT_NEAR(*local_dimension(radii_in_dimension(dimension, 200)) / dimension, 1, 1e-6);
}

TEST(LocalDimension, IsUndefinedWithoutTwoDifferentDistances) {
  EXPECT_FALSE(local_dimension(std::vector<double>{0, 0, 3, 3}));
  EXPECT_FALSE(local_dimension(std::vector<double>(200, 0)));
}

TEST(LocalDimension, EqualsThePlainMedianOfMediansAlsoAmongTies) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    RandomStream random(seed, 0);
    std::vector<double> radii(4 + random.below(197));
    for (double& radius : radii) radius = seed % 2 == 0 ? random.uniform() : std::floor(9 * random.uniform());
    std::ranges::sort(radii);
    std::vector<double> medians;
    for (std::size_t i = 0; i < radii.size(); ++i) {
      std::vector<double> slopes;
      for (std::size_t j = i + 1; j < radii.size(); ++j) {
        if (radii[i] == 0 || radii[j] == radii[i]) continue;
        slopes.push_back(std::log(static_cast<double>(j + 1) / static_cast<double>(i + 1)) /
                         std::log(radii[j] / radii[i]));
      }
      if (!slopes.empty()) medians.push_back(spread_of(slopes).median);
    }
    EXPECT_NEAR(local_dimension(radii).value_or(0), spread_of(medians).median, 1e-5) << seed;
  }
}

// One sampled row stands for 10,000 here, so a ball with one or two of them would seem to explode.
TEST(BallSizes, AThinSampleDoesNotInflateTheExpansion) {
  constexpr std::uint64_t kOthers = 10'000'000;
  std::vector<double> sampled = radii_in_dimension(1, 1000);
  for (double& radius : sampled) radius = radius * 10'000 - 8900;
  EXPECT_NEAR(*BallSizes(radii_in_dimension(1, 1000), sampled, kOthers).expansion_dimension(), 1, 0.1);
}

}  // namespace
}  // namespace rankcover
