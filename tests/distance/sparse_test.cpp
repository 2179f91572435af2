#include <cmath>
#include <map>
#include <numbers>

#include "src/core/error.h"
#include "src/distance/tfidf.h"
#include "tests/distance/naive_search.h"

namespace rankcover::naive {
namespace {

using Entries = std::map<std::uint64_t, double>;
using Rows = std::vector<Entries>;

constexpr std::uint64_t kColumns = std::uint64_t{1} << 32;

Points points_of(const Rows& rows) {
  Points points(Kind::kSparse, kColumns);
  for (const Entries& row : rows) {
    std::vector<SparseEntry> entries;
    for (const auto& [column, value] : row) entries.push_back({column, value});
    points.push_back(std::as_bytes(std::span(entries)));
  }
  return points;
}

// Low columns are far more frequent than high ones, and some rows repeat.
Rows random_rows(Dice& dice, std::size_t count, std::size_t most_values, std::size_t columns,
                 const std::function<double()>& value) {
  Rows rows(count);
  for (Entries& row : rows) {
    for (std::size_t left = 1 + dice.below(most_values); left > 0; --left) {
      row[dice.below(1 + dice.below(1 + dice.below(columns))) * (kColumns / columns)] = value();
    }
  }
  for (std::size_t row = 9; row < count; row += 10) rows[row] = rows[dice.below(row)];
  return rows;
}

double signed_real(Dice& dice) { return (static_cast<double>(dice.below(2000)) - 999.5) / 300; }

double by_definition(std::string_view metric, Entries a, Entries b) {
  Entries either = a;
  either.insert(b.begin(), b.end());
  const auto shared = static_cast<double>(a.size() + b.size() - either.size());
  if (metric == "jaccard") return 1 - shared / static_cast<double>(either.size());
  const auto sum = [&](auto term) {
    double total = 0;
    for (const auto& [column, value] : either) total += term(a[column], b[column]);
    return total;
  };
  if (metric == "euclidean") return std::sqrt(sum([](double x, double y) { return (x - y) * (x - y); }));
  const double dot = sum(std::multiplies());
  if (metric == "dot") return -dot;
  const double cosine = dot / std::sqrt(sum([](double x, double) { return x * x; }) *
                                        sum([](double, double y) { return y * y; }));
  return metric == "cosine" ? 1 - cosine : std::acos(std::clamp(cosine, -1.0, 1.0));
}

class SparseMetrics : public testing::TestWithParam<std::string_view> {
 protected:
  static Problem problem(const Rows& stored, const Rows& queries) {
    return {options_for(GetParam()), points_of(stored), points_of(queries)};
  }
  // Adds empty rows where the metric lets them into an index.
  static void expect_exact(Rows stored, Rows queries) {
    if (GetParam() == "euclidean" || GetParam() == "jaccard") stored[3] = stored[40] = queries[1] = {};
    expect_exact_searches(problem(stored, queries));
  }

  Dice dice_;
};

TEST_P(SparseMetrics, DistancesFollowTheDefinition) {
  const Rows rows = random_rows(dice_, 40, 12, 30, [&] { return signed_real(dice_); });
  const Problem given = problem(rows, rows);
  for (Row a = 0; a < rows.size(); ++a) {
    for (Row b = 0; b < rows.size(); ++b) {
      ASSERT_NEAR(given.metric->distance(given.queries[a], given.stored, b),
                  by_definition(GetParam(), rows[a], rows[b]), GetParam() == "angle" ? 1e-7 : 1e-13);
    }
  }
}

TEST_P(SparseMetrics, SearchesAreExactWithNegativeValues) {
  const auto value = [&] { return signed_real(dice_); };
  const Rows stored = random_rows(dice_, 140, 12, 200, value);
  expect_exact(stored, random_rows(dice_, 20, 12, 200, value));
}

TEST_P(SparseMetrics, SearchesAreExactWhereMostRowsShareNothingAndProductsCancel) {
  const auto value = [&] { return dice_.below(2) == 0 ? 1.0 : -1.0; };
  const Rows stored = random_rows(dice_, 200, 3, 3000, value);
  expect_exact(stored, random_rows(dice_, 20, 3, 3000, value));
}

TEST_P(SparseMetrics, SearchesAreExactWithTinyAndHugeValues) {
  const auto sized = [&](std::vector<double> sizes) {
    return [this, all = std::move(sizes)] { return signed_real(dice_) * all[dice_.below(all.size())]; };
  };
  const auto any_size = sized({1e-320, 1e-200, 1e-30, 1, 1e30, 1e149});
  for (const auto& stored_size : {any_size, sized({1e-200}), sized({1e-100})}) {
    const Rows stored = random_rows(dice_, 70, 3, 20, stored_size);
    expect_exact(stored, random_rows(dice_, 30, 2, 20, any_size));
  }
}

TEST_P(SparseMetrics, SearchesAreExactWhereLengthsDifferOnlyByRounding) {
  Points counts =
      points_of(random_rows(dice_, 150, 4, 2000, [&] { return static_cast<double>(1 + dice_.below(5)); }));
  apply_tfidf(counts, count_columns(counts), counts.size());
  expect_exact_searches({options_for(GetParam()), counts, counts.gather(sample_rows(counts.size(), 10))});
}

TEST_P(SparseMetrics, InvertedListsAreExactAcrossBlocksOfRows) {
  const auto value = [&] { return signed_real(dice_); };
  const Rows stored = random_rows(dice_, 20000, 8, 300, value);
  const Problem given = problem(stored, random_rows(dice_, 8, 8, 300, value));
  const std::unique_ptr<Space> space = given.metric->make_space(given.stored);
  const std::vector<double> no_bounds(given.queries.size(), kInfinity);
  expect_answers(*space, *find_index("inverted").build(*space, {Spec("inverted")}), {.count = 10},
                 rank_all(given, given.queries), [&](const SearchTask& task) {
                   return search_outside(task, given.queries, all_rows(given.queries.size()), no_bounds);
                 });
}

TEST_P(SparseMetrics, MassTiesGoToTheSmallestRowsInLinearWork) {
  Rows rows(5000);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row][row] = 2;
  const Problem given = problem(rows, {});
  const Goal goal{.count = 4};
  const std::unique_ptr<Space> space = given.metric->make_space(given.stored);
  const IndexEntry& entry = likeliest_index(*given.metric);
  Answers expected(rows.size());
  for (Row row = 0; row < rows.size(); ++row) {
    const auto expect = [&](Row other) {
      expected[row].push_back({given.metric->distance(given.stored[row], given.stored, other), other});
    };
    expect(row);
    for (Row other = 0; other < goal.count; ++other) {
      if (other != row) expect(other);
    }
  }
  Work work;
  expect_answers(*space, *entry.build(*space, {Spec(entry.name)}), goal, expected,
                 [&](const SearchTask& task) { return work = search_stored(task); });
  EXPECT_LT(work.evaluations, 10 * rows.size());
}

INSTANTIATE_TEST_SUITE_P(Sparse, SparseMetrics,
                         testing::Values("euclidean", "cosine", "angle", "dot", "jaccard"),
                         [](const auto& each) { return std::string(each.param); });

TEST(SparseDirections, TwinsAreAtZeroAndStrangersTieWithZeroRowsAtAnySize) {
  for (const double size : {1e-320, 1e-200, 1.0, 1e149}) {
    const Points rows = points_of({{{1, 3 * size}, {5, -7 * size}}, {{2, size}}, {}});
    for (const auto& [metric, right_angle] : {std::pair{"cosine", 1.0}, {"angle", std::numbers::pi / 2}}) {
      const Problem given(options_for(metric), rows, rows);
      EXPECT_EQ(given.metric->distance(given.queries[0], given.stored, 0), 0);
      EXPECT_EQ(given.metric->distance(given.queries[0], given.stored, 1), right_angle);
      EXPECT_EQ(given.metric->zero_row_distance(), right_angle);
      EXPECT_FALSE(given.metric->is_zero_row(given.stored[1]));
      EXPECT_TRUE(given.metric->is_zero_row(given.stored[2]));
    }
  }
}

TEST(TfIdf, WeighsByCountsPooledOverParts) {
  Points first = points_of({{{0, 3}, {kColumns - 1, 1}}, {}});
  const std::vector parts{count_columns(first), count_columns(points_of({{{0, 1}, {7, 2}}}))};
  const ColumnCounts counts = merge_counts(parts);
  ASSERT_EQ(counts, (ColumnCounts{{0, 2}, {7, 1}, {kColumns - 1, 1}}));

  apply_tfidf(first, counts, 3);
  const double common = 3 * (1 + std::log(4.0 / 3));
  const double rare = 1 + std::log(4.0 / 2);
  EXPECT_DOUBLE_EQ(first.row<SparseEntry>(0)[0].value, common / std::hypot(common, rare));
  EXPECT_DOUBLE_EQ(first.row<SparseEntry>(0)[1].value, rare / std::hypot(common, rare));
}

TEST(TfIdf, RefusesNegativeCounts) {
  Points rows = points_of({{{0, 1}}, {{0, -1}}});
  EXPECT_THROW(apply_tfidf(rows, count_columns(rows), 2), InputError);
}

}  // namespace
}  // namespace rankcover::naive
