#include "src/index/approximate/rank_cover_tree.h"

#include <gtest/gtest.h>

#include <set>

#include "src/distance/spaces/vector_spaces.h"
#include "tests/distance/awkward_points.h"
#include "tests/distance/naive_search.h"

namespace rankcover {
namespace {

// Bytes, whose keys are exact.
struct ByteProblem : naive::Problem {
  explicit ByteProblem(Points rows)
      : Problem(naive::options_for("euclidean"), std::move(rows),
                awkward::make_points(Kind::kBytes, awkward::Trouble::kNone, 70, 9, 1 << 20)),
        frame(dynamic_cast<const VectorMetric&>(*metric), stored, stored.size()),
        space(make_exact_byte_space(stored, frame)) {}
  explicit ByteProblem(std::size_t rows)
      : ByteProblem(awkward::make_points(Kind::kBytes, awkward::Trouble::kNone, rows, 9)) {}

  void expect_well_formed(const RankCoverTree& tree, std::size_t level, Row row) const {
    double nearest = kInfinity;
    for (const Row above : tree.level(level + 1))
      nearest = std::min(nearest, metric->distance(stored[row], stored, above));
    EXPECT_EQ(metric->distance(stored[row], stored, tree.parent(row, level)), nearest) << "row " << row;
  }

  Frame frame;
  std::unique_ptr<Space> space;
};

void expect_nested(const RankCoverTree& tree, std::size_t rows) {
  ASSERT_EQ(std::set(tree.level(0).begin(), tree.level(0).end()).size(), rows);
  for (std::size_t level = 0; level + 1 < tree.height(); ++level) {
    const std::set here(tree.level(level).begin(), tree.level(level).end());
    const std::set above(tree.level(level + 1).begin(), tree.level(level + 1).end());
    EXPECT_TRUE(std::ranges::includes(here, above));
    for (const Row row : here) {
      EXPECT_TRUE(above.contains(tree.parent(row, level)));
      EXPECT_EQ(tree.parent(row, level) == row, above.contains(row));
    }
  }
}

TEST(RankCoverTree, LevelsNestAndShrinkByTheRate) {
  const ByteProblem problem(10'000);
  for (const char* spec : {"rct:height=4", "rct:rate=10"}) {
    const RankCoverTree tree(*problem.space, {Spec(spec), 3});
    ASSERT_EQ(tree.height(), 4U) << spec;
    expect_nested(tree, 10'000);
    for (std::size_t level = 1; level < 4; ++level) {
      const double expected = 10'000 / std::pow(10, level);
      EXPECT_NEAR(static_cast<double>(tree.level(level).size()), expected, 4 * std::sqrt(expected));
    }
  }
}

TEST(RankCoverTree, IsWellFormedAndExactAtLargeCoverage) {
  const ByteProblem problem(1500);
  const naive::Answers ranked = naive::rank_all(problem, problem.queries);
  const Buffer<Row> queries = all_rows(ranked.size());
  naive::on_every_instruction_set([&] {
    const RankCoverTree tree(*problem.space, {Spec("rct:height=4,build=1500")});
    for (std::size_t level = 0; level + 1 < tree.height(); ++level) {
      for (const Row row : tree.level(level)) problem.expect_well_formed(tree, level, row);
    }
    // A search at this coverage would turn to the scan, so the descent is called by itself.
    NearLists lists(queries.size(), 12, tree.repeats());
    tree.propose(*problem.space->encode(problem.queries, queries), {.count = 12, .effort = 1500}, lists);
    lists.settle_all();
    for (const Row query : queries) {
      EXPECT_TRUE(
          std::ranges::equal(lists.rows(query), std::span(ranked[query]).first(12), {}, {}, &Neighbor::id));
    }
  });
}

TEST(RankCoverTree, IdenticalRowsDoNotAllHangFromOneParent) {
  Points same(Kind::kBytes, 9, 4000);
  std::ranges::fill(same.values<std::uint8_t>(), 7);
  const ByteProblem problem(same);
  const RankCoverTree tree(*problem.space, {Spec("rct:rate=16")});
  std::vector<std::size_t> children(same.size());
  for (const Row row : tree.level(0)) ++children[tree.parent(row, 0)];
  EXPECT_LE(std::ranges::max(children), 48U);
}

TEST(RankCoverTree, AnUpdateKeepsTheParentsThatRemainAndFindsTheOthers) {
  constexpr Row kGone = 300;
  const ByteProblem before(1200);
  const Spec spec("rct:rate=8,build=2000");
  const RankCoverTree old(*before.space, {spec});
  const ByteProblem after(awkward::make_points(Kind::kBytes, awkward::Trouble::kNone, 1100, 9, kGone));
  EarlierIndex earlier;
  earlier.state = old.state();
  for (Row row = 0; row < 1200; ++row)
    earlier.new_rows.push_back(row < kGone ? EarlierIndex::kRemoved : row - kGone);
  for (Row row = 1200 - kGone; row < 1100; ++row) earlier.added.push_back(row);

  const RankCoverTree tree(*after.space, {.spec = spec, .earlier = &earlier});
  expect_nested(tree, 1100);
  for (Row row = 0; row < 1100; ++row) {
    if (row + kGone < 1200 && old.parent(row + kGone, 0) >= kGone) {
      EXPECT_EQ(tree.parent(row, 0), old.parent(row + kGone, 0) - kGone);
    } else {
      after.expect_well_formed(tree, 0, row);
    }
  }
}

}  // namespace
}  // namespace rankcover
