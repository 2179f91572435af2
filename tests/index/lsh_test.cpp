#include <gtest/gtest.h>

#include <set>

#include "src/index/lsh/probing.h"
#include "tests/distance/naive_search.h"

namespace rankcover {
namespace {

// Two rows of 40 columns, as zeros and ones or as numbers, that differ in the first few.
Points pair_of_rows(Kind kind, bool binary, std::size_t differing) {
  constexpr std::size_t kColumns = 40;
  Points points(kind, kColumns);
  for (std::size_t row = 0; row < 2; ++row) {
    std::vector<double> values;
    std::vector<SparseEntry> entries;
    for (std::size_t column = 0; column < kColumns; ++column) {
      const std::size_t whole = (column * column + (column < differing ? row : 0)) % (binary ? 2 : 7);
      values.push_back(static_cast<double>(whole));
      if (whole != 0) entries.push_back({column, values.back()});
    }
    points.push_back(kind == Kind::kSparse ? std::as_bytes(std::span(entries))
                                           : std::as_bytes(std::span(values)));
  }
  return points;
}

void expect_collisions(const char* metric, Kind kind, bool binary, std::size_t differing,
                       double width_in_lengths) {
  constexpr std::size_t kDraws = 6000;
  const Points rows = pair_of_rows(kind, binary, differing);
  const naive::Problem problem(naive::options_for(metric), rows, rows);
  const Points& pair = problem.stored;
  const HashFamily family = problem.metric->hash_family();
  const double length = problem.metric->length(pair[0], problem.metric->distance(pair[0], pair, 1));
  const double width = has_cells(family) ? width_in_lengths * length : 1;
  std::vector<HashValue> values(2 * kDraws);
  make_hashes(*problem.metric, pair, {kDraws, differing, width})
      ->hash(pair, all_rows(2), Role::kStored, values.data());

  double equal = 0;
  double next = 0;
  for (std::size_t i = 0; i < kDraws; ++i) {
    equal += values[i].value == values[kDraws + i].value ? 1 : 0;
    next += values[i].runner_up == values[kDraws + i].value ? 1 : 0;
  }
  const double expected =
      collision_probability(family, length, family == HashFamily::kBitSampling ? 40 : width);
  EXPECT_NEAR(equal / kDraws, expected, 4 * std::sqrt(expected * (1 - expected) / kDraws))
      << metric << ", " << name_of(kind) << ", " << differing << " differing";
  EXPECT_GT(next, (kDraws - equal) / 10) << metric << ": the runner-up is seldom right";
}

TEST(Hashes, CollideAsOftenAsTheirFormulasSay) {
  for (const auto& [differing, width] : {std::pair(4U, 4.0), std::pair(25U, 1.0)}) {
    expect_collisions("hamming", Kind::kDoubles, true, differing, width);
    expect_collisions("manhattan", Kind::kDoubles, false, differing, width);
    for (const Kind kind : {Kind::kDoubles, Kind::kSparse}) {
      expect_collisions("jaccard", kind, true, differing, width);
      for (const char* metric : {"euclidean", "cosine", "angle"})
        expect_collisions(metric, kind, false, differing, width);
    }
  }
}

TEST(Hashes, FormulasGiveTheKnownValues) {
  EXPECT_NEAR(collision_probability(HashFamily::kGaussian, 1, 1), 0.3687, 1e-4);
  EXPECT_NEAR(collision_probability(HashFamily::kGaussian, 1, 4), 0.8005, 1e-4);
  EXPECT_NEAR(collision_probability(HashFamily::kCauchy, 1, 1), 0.2794, 1e-4);
  EXPECT_NEAR(collision_probability(HashFamily::kCauchy, 1, 4), 0.6186, 1e-4);
  EXPECT_NEAR(collision_probability(HashFamily::kHyperplanes, std::numbers::sqrt2, 1), 0.5, 1e-12);
}

TEST(Probing, ChangesTheLeastCertainHashFirstAndMoreProbesOnlyAdd) {
  std::array<HashValue, 5> values{{{1, 2, 50}, {7, 6, 40}, {3, 4, 10}, {0, 1, 30}, {9, 8, 20}}};
  const Probing probing(values.size(), true);
  ASSERT_EQ(probing.most_probes(), 32U);
  std::vector<std::uint32_t> all(32);
  std::vector<std::uint32_t> few(6);
  probing.keys(values.data(), all);
  probing.keys(values.data(), few);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 32U);
  EXPECT_TRUE(std::ranges::equal(few, std::span(all).first(6)));
  EXPECT_EQ(all[0], probing.key(values.data()));
  values[2].value = 4;
  EXPECT_EQ(all[1], probing.key(values.data()));
}

}  // namespace
}  // namespace rankcover
