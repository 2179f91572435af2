// How some values are spread.
#pragma once

#include <cstddef>
#include <vector>

namespace rankcover {

// Without values, all is 0.
struct Spread {
  std::size_t count = 0;
  double mean = 0;
  double deviation = 0;
  double least = 0;
  double low = 0;  // The 10th percentile.
  double median = 0;
  double high = 0;  // The 90th.
  double most = 0;
};

// The order of the values does not change a bit of it.
[[nodiscard]] Spread spread_of(std::vector<double> values);

}  // namespace rankcover
