// What is to be searched for, and how, in any job.
#pragma once

#include <optional>

#include "src/distance/metrics/registry.h"

namespace rankcover {

struct SearchRequest {
  MetricOptions metric;
  bool tfidf = false;
  Spec index{"auto"};
  std::optional<std::uint64_t> k;  // Or else the radius applies.
  double radius = kInfinity;
  std::optional<double> recall;
  double epsilon = 0;
  std::uint64_t seed = 0;
};

// Whether the answers may be other than exact.
[[nodiscard]] bool is_approximate(const SearchRequest& request);

// Refuses options that have no meaning, alone or together, before any data is read.
void check_search(const SearchRequest& request);

}  // namespace rankcover
