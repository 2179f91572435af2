#include "src/analysis/accuracy.h"

#include <gtest/gtest.h>

namespace rankcover {
namespace {

Accuracy accuracy_of(const std::vector<double>& found, const std::vector<double>& truth) {
  const auto list_of = [](const std::vector<double>& distances) {
    std::vector<Neighbor> list;
    list.reserve(distances.size());
    for (const double distance : distances) list.push_back({distance, list.size()});
    return list;
  };
  Accuracy accuracy;
  accuracy.add(list_of(found), list_of(truth));
  return accuracy;
}

TEST(Accuracy, RowsThatTieForTheLastPlaceFillOnlyThosePlaces) {
  EXPECT_EQ(accuracy_of({2, 2}, {1, 2}).recall(), 0.5);
  EXPECT_EQ(accuracy_of({1, 2, 2}, {1, 2, 2}).recall(), 1);
  EXPECT_EQ(accuracy_of({1, 2, 3, 5}, {1, 2, 2, 2}).recall(), 0.5);
}

TEST(Accuracy, RatiosAreOfSumsAndOfPlaces) {
  const Accuracy accuracy = accuracy_of({0, 3, 4}, {0, 1, 4});
  EXPECT_DOUBLE_EQ(accuracy.a1().value_or(0), 7.0 / 5);
  EXPECT_DOUBLE_EQ(accuracy.a2().value_or(0), 5.0 / 3);
}

TEST(Accuracy, ShortListsAndMissedTwinsAreCountedApart) {
  Accuracy accuracy = accuracy_of({1}, {1, 2});
  accuracy += accuracy_of({1, 2}, {0, 1});
  EXPECT_EQ(accuracy.recall(), 0.5);
  EXPECT_EQ(accuracy.short_rows, 1);
  EXPECT_EQ(accuracy.unbounded_rows, 1);
  EXPECT_FALSE(accuracy.a1());
}

}  // namespace
}  // namespace rankcover
