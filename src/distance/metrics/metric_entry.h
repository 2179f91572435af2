// How a metric describes itself to the registry.
#pragma once

#include "src/distance/metrics/registry.h"

namespace rankcover {

using MetricPointer = std::unique_ptr<Metric>;
// The registry has checked that the options and the kind of data suit the metric.
using MakeMetric = MetricPointer(const MetricOptions& options, DataShape shape);

struct MetricEntry {
  std::string_view name;
  // One for each kind of data that it works on.
  MakeMetric* dense = nullptr;
  MakeMetric* sparse = nullptr;
  MakeMetric* text = nullptr;
  // The options that it takes.
  std::string_view parameters{};
  bool weights = false;
  bool box = false;
  bool packed = false;
  MetricTraits traits{};
};

}  // namespace rankcover
