// Metrics by name.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "src/core/spec.h"
#include "src/distance/metric.h"

namespace rankcover {

// A program's own distance, over rows of Kind::kText that hold any bytes.
inline constexpr std::string_view kCustomMetric = "custom";
using CustomMetricMaker = std::function<std::unique_ptr<Metric>()>;

struct MetricOptions {
  Spec spec{"euclidean"};
  std::vector<double> weights;
  std::vector<double> box;
  bool packed = false;  // Each value is a byte of eight bits.
  CustomMetricMaker custom{};
};

// The rows as they were read, before Metric::prepare().
struct DataShape {
  Kind kind;
  std::size_t columns;
};

// What is known of a metric's distances before any data is read.
struct MetricTraits {
  bool true_distance = true;  // Otherwise they break the triangle inequality, though lengths may keep it.
  bool may_be_negative = false;
};

[[nodiscard]] std::string metric_names();
// Refuses an unknown metric, or options that it does not take, before any data is read.
void check_metric(const MetricOptions& options);
[[nodiscard]] bool metric_compares_strings(const MetricOptions& options);
[[nodiscard]] MetricTraits metric_traits(const MetricOptions& options);
// Refuses data that the metric does not fit, naming the metrics that do.
[[nodiscard]] std::unique_ptr<Metric> make_metric(const MetricOptions& options, DataShape shape);

}  // namespace rankcover
