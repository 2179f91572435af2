// How an index describes itself to the registry.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "src/index/index.h"

namespace rankcover {

// Enough to exhaust any index.
inline constexpr double kMostEffort = 1e10;

struct IndexParameter {
  const char* name;
  double least;
  double most;
  bool whole = false;
};

// What an index asks of a metric, in words and as a test.
struct MetricNeed {
  std::string_view words;
  bool (*met_by)(const Metric&);
};

inline constexpr MetricNeed kNeedsNothing{"", [](const Metric&) { return true; }};
inline constexpr MetricNeed kNeedsCoordinates{"dense coordinates", [](const Metric& metric) {
                                                return dynamic_cast<const VectorMetric*>(&metric) != nullptr;
                                              }};
inline constexpr MetricNeed kNeedsTriangleInequality{
    "the triangle inequality", [](const Metric& metric) { return metric.has_triangle_inequality(); }};

// What an index's memory depends on.
struct IndexLoad {
  const Spec& spec;
  double row_bytes;
  std::size_t columns;
  std::uint64_t k;  // 0 for a radius.
};

template <int kBytes>
[[nodiscard]] double fixed_bytes(const IndexLoad& /*load*/) {
  return kBytes;
}

// The builder of an index whose constructor does it all.
template <class Built>
[[nodiscard]] std::unique_ptr<Index> construct_index(const Space& space, const Blueprint& blueprint) {
  return std::make_unique<Built>(space, blueprint);
}

struct IndexEntry {
  std::string_view name;
  // Builds it over all of a space's rows, of which there is at least one. The space outlives it.
  std::function<std::unique_ptr<Index>(const Space&, const Blueprint&)> build;
  MetricNeed needs = kNeedsNothing;
  // What it holds for each row at its peak, beyond the rows, a k-d tree's tiles and the answers.
  double (*bytes_per_row)(const IndexLoad&) = fixed_bytes<0>;
  std::vector<IndexParameter> parameters{};
  bool takes_sketch = true;
  // Refuses parameters that are each in range, but do not go together.
  void (*check)(const Spec&) = nullptr;
  // For an index that is approximate by nature, the parameter that says how hard it looks.
  std::string_view effort{};
  double effort_step = 1;   // The least effort worth trying, and the least change to it.
  bool graph_only = false;  // It finds the k neighbours of stored rows, and answers no other query.

  [[nodiscard]] bool fits(const Metric& metric) const { return needs.met_by(metric); }
};

}  // namespace rankcover
