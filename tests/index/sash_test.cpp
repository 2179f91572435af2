#include "src/index/approximate/sash.h"

#include <gtest/gtest.h>

#include <set>

#include "tests/index/dense_problem.h"

namespace rankcover {
namespace {

void expect_degree_limits(const Sash& sash, std::size_t rows, std::size_t most_parents) {
  ASSERT_EQ(sash.level(0).size(), 1U);
  ASSERT_EQ(sash.level(sash.height() - 1).size(), rows / 2);
  std::vector<std::size_t> parents(rows);
  std::set<Row> seen{sash.level(0).front()};
  for (std::size_t level = 1; level < sash.height(); ++level) {
    std::set<Row> reached;
    for (const Row parent : sash.level(level - 1)) {
      ASSERT_LE(sash.children(parent).size(), 4 * most_parents);
      for (const Row child : sash.children(parent)) ++parents[child];
      reached.insert(sash.children(parent).begin(), sash.children(parent).end());
    }
    ASSERT_EQ(reached, std::set(sash.level(level).begin(), sash.level(level).end()));
    seen.merge(reached);
  }
  EXPECT_EQ(seen.size(), rows);
  EXPECT_EQ(std::ranges::max(parents), most_parents);
}

TEST(Sash, KeepsItsDegreeLimitsAndReachesEveryRow) {
  Points same(Kind::kFloats, 2, 1201);
  std::ranges::fill(same.values<float>(), 7);
  // In many dimensions a few hubs get most applications, and among ties the first rows get all.
  for (const Points& rows : {cube_rows(1201, 2), cube_rows(1201, 40), same}) {
    const FloatProblem problem(rows);
    expect_degree_limits(Sash(*problem.space, {Spec("sash")}), 1201, 4);
    expect_degree_limits(Sash(*problem.space, {Spec("sash:parents=1")}), 1201, 1);
  }
}

TEST(Sash, LargeLevelsAreReorderedWithoutLosingARow) {
  const FloatProblem problem(cube_rows(8400, 6));
  expect_degree_limits(Sash(*problem.space, {Spec("sash:parents=1,build=1")}), 8400, 1);
}

TEST(Sash, IsExactWithUnlimitedQuotasAndTheSameWhenOpenedAgain) {
  const FloatProblem problem(cube_rows(1500, 20));
  const Sash sash(*problem.space, {Spec("sash"), 1});
  EXPECT_TRUE(problem.proposals(sash, {.count = 9, .effort = kMostEffort}) == problem.true_nearest(9));

  const EarlierIndex earlier = shifted(sash, 1500, 0, 1500);
  const Goal hasty{.count = 9, .effort = 0.1};
  EXPECT_FALSE(problem.proposals(sash, hasty) == problem.true_nearest(9));
  EXPECT_TRUE(problem.proposals(Sash(*problem.space, {Spec("sash"), 2, &earlier}), hasty) ==
              problem.proposals(sash, hasty));
}

}  // namespace
}  // namespace rankcover
