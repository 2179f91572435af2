#include <gmock/gmock.h>
#include <omp.h>

#include <atomic>
#include <set>
#include <thread>

#include "tests/library/support.h"

namespace rankcover {
namespace {

using testing::HasSubstr;

TEST(Alone, CoordinatesMayLieInsideStructs) {
  struct Particle {
    char kind;
    Spot place;
  };
  const std::vector<Spot> spots = draw_spots(1, 500);
  std::vector<Particle> particles(spots.size());
  std::ranges::transform(spots, particles.begin(), [](const Spot& spot) { return Particle{'p', spot}; });
  DenseRows rows = rows_of(spots);
  rows.first = &particles.front().place;
  rows.row_step = sizeof(Particle);
  const Neighbors found = graph(rows, 4);
  EXPECT_EQ(found.size(), spots.size());
  expect_graph(found, spots, 4, between);
}

TEST(Alone, TheCallersRowsAreNeverChangedNorKept) {
  const std::vector<Spot> original = draw_spots(11, 500, 0.1);
  std::vector<Spot> spots = original;
  // Both options rewrite coordinates.
  EXPECT_EQ(graph(rows_of(spots), 4, {.box = {0.25}}).size(), spots.size());
  EXPECT_EQ(graph(rows_of(spots), 4, {.weights = {1, 0, 1}}).size(), spots.size());
  EXPECT_EQ(spots, original);
  const SearchIndex index(rows_of(spots));
  std::ranges::reverse(spots);
  EXPECT_EQ(list_of(index.query(rows_of(original), 1), 7), (List{{0, 7}}));
}

TEST(Alone, SparseRowsAndStringsGoIn) {
  // The last row's entries are out of order, and one is repeated.
  const std::vector offsets{0, 1, 2, 5};
  const std::vector indices{0, 9, 9, 0, 9};
  const std::vector values{3.0F, 8.0F, 1.0F, 3.0F, 3.0F};
  EXPECT_EQ(list_of(graph(SparseRows{offsets, indices, values, 10}, 2), 2), (List{{4, 0}, {5, 1}}));
  const std::vector<std::string> words{"naïve", "naive", "knave"};
  EXPECT_EQ(list_of(radius_graph(strings(words), 1, {.metric = "edit"}), 0), (List{{1, 1}}));
}

TEST(Alone, ObjectsOfEveryFormTakeTheirOwnDistance) {
  const std::vector<Spot> spots = draw_spots(2, 3000);
  std::atomic<std::size_t> calls = 0;
  const auto counted = [&](const Spot& a, const Spot& b) { return ++calls, between(a, b); };
  expect_graph(graph(objects(spots), 3, {.distance = distance_between<Spot>(counted)}), spots, 3, between);
  EXPECT_LT(calls, spots.size() * spots.size() / 3);

  std::vector<std::set<double>> sets;
  std::vector<std::vector<double>> sequences;
  for (const Spot& spot : draw_spots(3, 200, 0.125)) {
    sets.emplace_back(spot.begin(), spot.end());
    sequences.emplace_back(sets.back().begin(), sets.back().end());
  }
  // Squares break the triangle inequality.
  const auto squared = [](const auto& a, const auto& b) {
    return std::pow(*a.begin() - *b.begin(), 2) + std::pow(*a.rbegin() - *b.rbegin(), 2) +
           (a.size() != b.size());
  };
  const Promises none{.triangle_inequality = false};
  const Options by_address{.distance = distance_between<std::set<double>>(squared, none)};
  expect_graph(graph(objects(sets), 5, by_address), sets, 5, squared);
  expect_graph(
      graph(objects(sequences), 5, {.distance = distance_between<std::vector<double>>(squared, none)}),
      sequences, 5, squared);
  EXPECT_THAT(complaint<BadInput>([&] { SearchIndex(objects(sets), by_address).save("unused"); }),
              HasSubstr("cannot be saved"));
  EXPECT_THAT(complaint<BadInput>([&] { std::ignore = graph(objects(sequences), 5, by_address); }),
              HasSubstr("objects of the type"));
}

TEST(Alone, BadInputIsNamed) {
  std::vector<Spot> spots = draw_spots(4, 20);
  const auto refusal = [&](std::size_t k, const Options& options) {
    return complaint<BadInput>([&] { std::ignore = graph(rows_of(spots), k, options); });
  };
  EXPECT_THAT(refusal(SIZE_MAX, {}), HasSubstr("too large"));
  EXPECT_EQ(refusal(0, {}), "k must be at least 1");
  EXPECT_THAT(refusal(1, {.recall = 2}), testing::StartsWith("recall must be"));
  EXPECT_THAT(refusal(1, {.metric = "custom"}), HasSubstr("own distance"));
  const Options negative{.distance = distance_between<Spot>([](const Spot&, const Spot&) { return -1; })};
  EXPECT_THAT(complaint<BadInput>([&] { std::ignore = graph(objects(spots), 1, negative); }),
              HasSubstr("gave -1"));
  spots[7][2] = NAN;
  EXPECT_THAT(refusal(1, {}), HasSubstr("data[7, 2]: NaN"));
  EXPECT_THAT(complaint<BadInput>([&] { std::ignore = dense(spots.front(), 2); }), HasSubstr("whole rows"));
}

TEST(Alone, TheCallersExceptionEndsACallAndSparesTheIndex) {
  const std::vector<Spot> spots = draw_spots(5, 400);
  bool stopping = false;
  const auto slow = [&](const Spot& a, const Spot& b) {
    if (stopping) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return between(a, b);
  };
  const auto poll = [&] {
    if (stopping) throw std::domain_error("enough");
  };
  const int threads = omp_get_max_threads();
  SearchIndex index(objects(std::span(spots).first(100)),
                    {.distance = distance_between<Spot>(slow), .threads = 3, .poll = poll});
  index.add(objects(std::span(spots).subspan(100)));
  stopping = true;
  EXPECT_EQ(complaint<std::domain_error>([&] { std::ignore = index.query(objects(spots), 1); }), "enough");
  EXPECT_EQ(omp_get_max_threads(), threads);
  stopping = false;
  const Neighbors found = index.query(objects(spots), 1);
  EXPECT_EQ(std::ranges::max(found.distances()), 0);
  EXPECT_EQ(found.size(), 400U);
}

}  // namespace
}  // namespace rankcover
