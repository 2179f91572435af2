#include "src/distance/kernels/selection.h"

#include <gtest/gtest.h>

#include "src/core/sampling.h"

namespace rankcover {
namespace {

TEST(SortNearlySorted, SortsAnyOrderOfTiedNearlyTiedAndNegativeDistances) {
  const std::array distances{-1e150, -2.0, std::nextafter(-2.0, 0.0), -0.0, 0.0,
                             5e-324, 1.0,  std::nextafter(1.0, 2.0),  1e150};
  for (const std::size_t size : {0U, 1U, 9U, 64U, 65U, 1000U}) {
    std::vector<Neighbor> list;
    for (std::size_t i = 0; i < size; ++i)
      list.push_back(
          {i % 2 == 0 ? distances[scramble(i) % distances.size()] : static_cast<double>(scramble(i)),
           scramble(size + i)});
    std::vector<Neighbor> expected = list;
    std::ranges::sort(expected);
    sort_nearly_sorted(list);
    EXPECT_EQ(list, expected) << size;
  }
}

}  // namespace
}  // namespace rankcover
