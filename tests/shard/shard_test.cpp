#include "shard/shard.h"

#include <gtest/gtest.h>

#include "tests/distance/awkward_points.h"
#include "tests/distance/naive_search.h"

namespace rankcover {
namespace {

using awkward::Trouble;
using List = std::vector<Neighbor>;

// A shard whose row i has the id 10 i.
struct Built : naive::Problem {
  Built(const Points& points, Goal goal, const char* index = "auto")
      : Problem(naive::options_for("euclidean"), points, points),
        frame(dynamic_cast<const VectorMetric&>(*metric), stored, stored.size()),
        shard({stored, spaced_ids(stored.size())}, {*metric, frame, &frame, nullptr, goal}, {Spec(index)}) {}

  static Buffer<Id> spaced_ids(std::size_t count) {
    Buffer<Id> ids;
    for (Id i = 0; i < count; ++i) ids.push_back(10 * i);
    return ids;
  }

  Frame frame;
  Shard shard;
};

TEST(MergeNearest, TiesGoToTheSmallerIdWhicheverShardRepliesFirst) {
  const List low_id{{.distance = 2, .id = 4}};
  const List high_id{{.distance = 2, .id = 9}};
  Buffer<Neighbor> merged;
  merge_nearest(low_id, high_id, 1, merged);
  EXPECT_TRUE(std::ranges::equal(merged, low_id));
  merge_nearest(high_id, low_id, 1, merged);
  EXPECT_TRUE(std::ranges::equal(merged, low_id));
}

TEST(Shard, StoresTwinsOnceAndStillListsEach) {
  Built built(awkward::make_points(Kind::kFloats, Trouble::kLattice, 900, 4), {.count = 25});
  EXPECT_LT(built.shard.points().size(), 300U);
  const Answers answers = built.shard.search_own({}, [](double) {});
  naive::Answers expected = naive::rank_all(built, built.stored);
  for (Row row = 0; row < expected.size(); ++row) {
    expected[row].resize(25);
    for (Neighbor& neighbor : expected[row]) neighbor.id *= 10;
    ASSERT_TRUE(std::ranges::equal(answers[built.shard.point_of(row)], expected[row])) << "row " << row;
  }
}

TEST(Shard, RepliesWithNothingPastTheBoundsDistanceAndId) {
  Points points(Kind::kFloats, 1, 4);
  std::ranges::copy(std::array{4.0F, 5.0F, 6.0F, 9.0F}, points.values<float>().begin());
  Built built(points, {.count = 4});
  const NeighborLists found =
      built.shard.search(points.gather(std::array<Row, 2>{1, 1}), List{{1, 15}, {1, 25}});
  EXPECT_TRUE(std::ranges::equal(found[0], List{{0, 10}, {1, 0}}));
  EXPECT_TRUE(std::ranges::equal(found[1], List{{0, 10}, {1, 0}, {1, 20}}));
}

TEST(Shard, ClustersTooTightForFloat32AreNotComparedAllAgainstAll) {
  constexpr std::size_t kShardRows = 12'000;
  Points points = awkward::make_points(Kind::kDoubles, Trouble::kNone, kShardRows, 2);
  for (double& value : points.values<double>().first(kShardRows)) value += 1e12;
  Built built(points, {.count = 5});
  const Answers answers = built.shard.search_own({}, [](double) {});
  EXPECT_LT(built.shard.work().evaluations, 1000 * kShardRows);
  const std::array<Row, 2> checked{3, kShardRows - 3};
  const naive::Answers expected = naive::rank_all(built, points.gather(checked));
  for (std::size_t i = 0; i < checked.size(); ++i)
    EXPECT_EQ(answers[checked[i]].back().id, 10 * expected[i][4].id);
}

void expect_true_lists(const Built& built, const Points& queries, const NeighborLists& found,
                       std::size_t count) {
  const Buffer<Row> checked = sample_rows(queries.size(), 20);
  naive::Answers expected = naive::rank_all(built, queries.gather(checked));
  for (std::size_t i = 0; i < checked.size(); ++i) {
    expected[i].resize(count);
    for (Neighbor& neighbor : expected[i]) neighbor.id *= 10;
    ASSERT_TRUE(std::ranges::equal(found[checked[i]], expected[i])) << "query " << checked[i];
  }
}

Points noise(std::size_t rows, std::size_t columns, double scale, std::uint64_t seed) {
  Points points(Kind::kFloats, columns, rows);
  for (std::uint64_t i = 0; float& value : points.values<float>())
    value = static_cast<float>(scale * awkward::noise(seed, i++));
  return points;
}

TEST(Shard, QueriesFarOutsideTheSketchesAreNotVerifiedAgainstEveryRow) {
  constexpr std::size_t kShardRows = 4000;
  constexpr std::size_t kQueries = 300;
  for (const double scale : {3.0, 40.0, 3000.0}) {
    SCOPED_TRACE(scale);
    Built built(noise(kShardRows, 48, 1, 1), {.count = 5}, "kd:sketch=yes");
    const Points queries = noise(kQueries, 48, scale, 2);
    const Work before = built.shard.work();
    const NeighborLists found = built.shard.search_scattered(queries, List(kQueries, {kInfinity, 0}));
    const Work& after = built.shard.work();
    EXPECT_LT((after.evaluations - after.tile_pairs) - (before.evaluations - before.tile_pairs),
              kQueries * kShardRows / 5);
    expect_true_lists(built, queries, found, 5);
  }
}

TEST(Shard, LongListsOfWideRowsAreExact) {
  Built built(noise(400, 600, 1, 1), {.count = 190});
  expect_true_lists(built, built.stored, built.shard.search_own({}, [](double) {}).lists(), 190);
}

TEST(Answers, KeepEveryBitAsTheirListsNeedMoreOfThem) {
  const std::array<List, 5> additions{List{{0, 7}, {std::sqrt(2.0), 3}, {46340, 1}}, List{{46341, 2}},
                                      List{{1, Id{1} << 40}}, List{{-1, 4}, {0.1, 5}}, List{{1e150, 6}}};
  for (std::size_t first = 0; first < additions.size(); ++first) {
    Answers answers(2, {.count = 6}, 0);
    List expected;
    for (std::size_t i = 0; i < additions.size(); ++i) {
      const List& more = additions[(first + i) % additions.size()];
      answers.merge(0, more);
      answers.set(1, more);
      expected.insert(expected.end(), more.begin(), more.end());
      std::ranges::sort(expected);
      expected.resize(std::min<std::size_t>(6, expected.size()));
      EXPECT_TRUE(std::ranges::equal(answers[0], expected));
      EXPECT_TRUE(std::ranges::equal(answers[1], more));
    }
    EXPECT_EQ(answers.bound(0), expected.back());
  }
}

TEST(Shard, AnEmptyOneAnswersWithEmptyLists) {
  Built built(Points(Kind::kFloats, 2), {.count = 3});
  const NeighborLists found =
      built.shard.search(awkward::make_points(Kind::kFloats, Trouble::kNone, 1, 2), List{{kInfinity, 0}});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_TRUE(found[0].empty());
}

}  // namespace
}  // namespace rankcover
