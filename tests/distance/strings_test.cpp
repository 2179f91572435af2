#include "src/distance/kernels/long_edits.h"
#include "tests/distance/naive_search.h"

namespace rankcover::naive {
namespace {

using Strings = std::vector<std::u32string>;

std::size_t edits_by_table(const std::u32string& a, const std::u32string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char32_t character : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (character == b[j] ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

// Half are an earlier string with a piece cut out and a character put in, so that some distances are small.
Strings random_strings(Dice& dice, std::size_t count, std::size_t longest, std::u32string_view alphabet) {
  Strings strings;
  while (strings.size() < count) {
    std::u32string text;
    if (strings.size() % 2 == 0) {
      text.resize(dice.below(longest + 1));
      for (char32_t& character : text) character = alphabet[dice.below(alphabet.size())];
    } else {
      text = strings[dice.below(strings.size())];
      text.erase(dice.below(text.size() + 1), 1 + dice.below(longest / 4));
      text.insert(dice.below(text.size() + 1), 1, alphabet[dice.below(alphabet.size())]);
    }
    strings.push_back(text);
  }
  return strings;
}

Points strings_of(const Strings& strings) {
  Points points(Kind::kText, 0);
  for (const std::u32string& text : strings) points.push_back(std::as_bytes(std::span(text)));
  return points;
}

constexpr std::u32string_view kMixed{U"aAb\0é字😀", 7};

TEST(Edit, CountsCharactersNotBytes) {
  const Problem problem(options_for("edit"), strings_of({U"sitting", U"naïve", U""}),
                        strings_of({U"kitten", U"naive"}));
  EXPECT_EQ(problem.metric->distance(problem.queries[0], problem.stored, 0), 3);
  EXPECT_EQ(problem.metric->distance(problem.queries[1], problem.stored, 1), 1);
  EXPECT_EQ(problem.metric->distance(problem.queries[0], problem.stored, 2), 6);
}

TEST(Edit, EqualsTheTableWithinTheLimitAndNeverFallsBelowIt) {
  Dice dice;
  Strings strings = random_strings(dice, StringStrip::kRows - 3, 300, U"ACGT");
  strings.insert(strings.end(), {U"", std::u32string(128, U'A'), std::u32string(65, U'A')});
  const Points points = strings_of(strings);
  const StringStrip strip(points, all_rows(points.size()));
  for (const std::u32string& query : strings) {
    std::vector<std::size_t> expected;
    for (const std::u32string& text : strings) expected.push_back(edits_by_table(query, text));
    on_every_instruction_set([&] {
      for (const std::size_t limit : {0, 5, 63, 64, 100, 1000}) {
        const StringStrip::Distances found = strip.distances(query, static_cast<float>(limit));
        for (std::size_t row = 0; row < strings.size(); ++row) {
          ASSERT_GE(found[row], expected[row]);
          ASSERT_EQ(std::min(found[row], limit + 1), std::min(expected[row], limit + 1));
        }
      }
    });
  }
}

class LongestString : public testing::TestWithParam<std::size_t> {};

TEST_P(LongestString, SearchesAreExact) {
  Dice dice;
  const Strings stored = random_strings(dice, GetParam() > 64 ? 70 : 150, GetParam(), kMixed);
  Strings queries = random_strings(dice, 10, GetParam(), U"abxy字");
  queries.insert(queries.end(), {U"", std::u32string(254, U'z'), std::u32string(255, U'a')});
  expect_exact_searches({options_for("edit"), strings_of(stored), strings_of(queries)});
}

// One for each width of lane, and one past them.
INSTANTIATE_TEST_SUITE_P(Edit, LongestString, testing::Values(8, 16, 32, 64, 140));

TEST(Edit, SearchesAreExactWithThousandsOfCharacters) {
  Dice dice;
  std::u32string alphabet(3000, 0);
  std::iota(alphabet.begin(), alphabet.end(), U'一');
  const Strings strings = random_strings(dice, 100, 12, alphabet);
  expect_exact_searches(
      {options_for("edit"), strings_of(strings), strings_of(random_strings(dice, 5, 12, alphabet))});
}

}  // namespace
}  // namespace rankcover::naive
