#include "src/analysis/spread.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rankcover {

Spread spread_of(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const auto quantile = [&](double share) {
    const double place = share * (count - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                     place - std::floor(place));
  };
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {.count = values.size(),
          .mean = mean,
          .deviation = std::sqrt(squares / std::max(1.0, count - 1)),
          .least = values.front(),
          .low = quantile(0.1),
          .median = quantile(0.5),
          .high = quantile(0.9),
          .most = values.back()};
}

}  // namespace rankcover
