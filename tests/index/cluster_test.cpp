#include <gtest/gtest.h>

#include "src/index/cluster/leading_coordinates.h"
#include "tests/index/dense_problem.h"

namespace rankcover {
namespace {

Points nearly_flat_rows(std::size_t rows) {
  return awkward::make_points(Kind::kFloats, awkward::Trouble::kNone, rows, 64);
}

TEST(ClusterIndex, APrefixNeverExceedsTheLengthAndTheLeadingAxesHoldMostOfIt) {
  const FloatProblem problem(nearly_flat_rows(300));
  const LeadingCoordinates leading(problem.frame, problem.stored);
  ASSERT_TRUE(leading.rotated());
  const Points prefixes = leading.of(problem.stored, all_rows(300), Role::kStored, 5);
  for (Row row = 1; row < 300; ++row) {
    double squares = 0;
    for (std::size_t axis = 0; axis < 5; ++axis)
      squares += std::pow(prefixes.row<float>(row)[axis] - prefixes.row<float>(0)[axis], 2);
    const double length = problem.metric->distance(problem.stored[0], problem.stored, row);
    EXPECT_LE(std::sqrt(squares), length * (1 + 1e-5));
    EXPECT_GT(std::sqrt(squares), length * 0.9);
  }
}

TEST(ClusterIndex, ReadingEverythingIsExactAndOneClusterIsNot) {
  for (const Points& rows : {nearly_flat_rows(900), cube_rows(900, 6)}) {
    const FloatProblem problem(rows);
    const std::unique_ptr<Index> built = problem.build("cluster:prefix=3");
    const auto& index = dynamic_cast<const ApproximateIndex&>(*built);
    EXPECT_FALSE(index.exhausted_by({.count = 9, .effort = 25}));
    EXPECT_TRUE(index.exhausted_by({.count = 9, .effort = 30}));
    EXPECT_TRUE(problem.proposals(index, {.count = 9, .effort = kMostEffort}) == problem.true_nearest(9));
    EXPECT_FALSE(problem.proposals(index, {.count = 9, .effort = 1}) == problem.true_nearest(9));
  }
}

TEST(ClusterIndex, RowsKeepTheirCompanyThroughAChange) {
  const FloatProblem before(cube_rows(900, 4));
  const FloatProblem after(cube_rows(1000, 4));
  const EarlierIndex earlier = shifted(*before.build("cluster"), 900, 0, 1000);
  const IndexState state = after.build("cluster", &earlier)->state();
  EXPECT_TRUE(std::ranges::equal(state.get<Row>("clusters").first(900), earlier.state.get<Row>("clusters")));
  EXPECT_LT(std::ranges::max(state.get<Row>("clusters")), 30U);
}

}  // namespace
}  // namespace rankcover
