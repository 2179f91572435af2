#include "src/index/approximate/near_lists.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "src/core/random.h"
#include "src/index/approximate/visits.h"
#include "tests/distance/naive_search.h"

namespace rankcover {
namespace {

void expect_least_keys(std::size_t width, std::uint64_t seed) {
  RandomStream random(seed, width);
  NearLists lists(1, width, NearLists::Repeats::kPossible);
  const std::uint64_t distinct_keys = 1 + random.below(300);
  std::map<Row, float> least;
  for (std::size_t offers = random.below(20); offers > 0; --offers) {
    std::vector<float> keys(random.below(150));
    std::vector<Row> rows(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = static_cast<float>(random.below(distinct_keys));
      rows[i] = static_cast<Row>(random.below(400));
      float& known = least.try_emplace(rows[i], keys[i]).first->second;
      known = std::min(known, keys[i]);
    }
    lists.offer(0, keys, rows.data());
    if (random.below(4) == 0) lists.settle(0);
  }
  lists.settle(0);

  std::vector<std::pair<float, Row>> expected;
  expected.reserve(least.size());
  for (const auto& [row, key] : least) expected.emplace_back(key, row);
  std::ranges::sort(expected);
  expected.resize(std::min(width, expected.size()));
  std::vector<std::pair<float, Row>> kept;
  for (std::size_t i = 0; i < lists.rows(0).size(); ++i)
    kept.emplace_back(lists.keys(0)[i], lists.rows(0)[i]);
  EXPECT_EQ(kept, expected) << "width " << width << ", seed " << seed;
}

TEST(NearLists, KeepEachRowsLeastKeyWhateverTheOrderOfOffers) {
  naive::on_every_instruction_set([] {
    for (const std::size_t width : {std::size_t{1}, std::size_t{11}, std::size_t{100}, Goal::kAll}) {
      for (std::uint64_t seed = 0; seed < 40; ++seed) expect_least_keys(width, seed);
    }
  });
}

TEST(DropMostRepeats, LosesNoNewRowAndKeepsFewOthers) {
  RandomStream random(1, 1);
  for (int round = 0; round < 20; ++round) {
    Buffer<Row> rows = all_rows(10);
    for (int i = 0; i < 500; ++i) rows.push_back(static_cast<Row>(random.below(200)));
    std::set<Row> fresh(rows.begin(), rows.end());
    std::erase_if(fresh, [](Row row) { return row < 10; });
    drop_most_repeats(rows, 10);
    EXPECT_TRUE(std::ranges::includes(std::set<Row>(rows.begin(), rows.end()), fresh));
    EXPECT_LE(rows.size(), fresh.size() + 25);
  }
}

}  // namespace
}  // namespace rankcover
