#include "src/distance/metrics/registry.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "src/core/error.h"
#include "src/core/registry.h"
#include "src/distance/metrics/metric_entry.h"

namespace rankcover {

RANKCOVER_REGISTRY(MetricEntry, metric_registry, euclidean_metric, manhattan_metric, chebyshev_metric,
                   minkowski_metric, cosine_metric, angle_metric, dot_metric, hamming_metric, jaccard_metric,
                   haversine_metric, edit_metric)

namespace {

MakeMetric* maker_for(const MetricEntry& entry, Kind kind) {
  if (kind == Kind::kText) return entry.text;
  return kind == Kind::kSparse ? entry.sparse : entry.dense;
}

template <class Wanted>
std::string names_where(const Wanted& wanted) {
  std::vector<std::string_view> names;
  for (const MetricEntry& entry : metric_registry()) {
    if (std::invoke(wanted, entry)) names.push_back(entry.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

const MetricEntry& find_metric(const Spec& spec) {
  if (spec.name() == kCustomMetric)
    throw InputError("the metric is a program's own distance, and only that program can measure it");
  const auto found = std::ranges::find(metric_registry(), spec.name(), &MetricEntry::name);
  if (found == metric_registry().end()) {
    throw InputError("--metric: there is no metric '{}'; choose from {}", spec.name(), metric_names());
  }
  return *found;
}

void check_numbers(std::string_view option, std::span<const double> values) {
  for (const double value : values) {
    const bool in_range = value >= 1e-30 && value <= 1e30;
    if (value != 0 && !in_range) {
      throw InputError("{}: {} is out of range; each value is 0 or from 1e-30 to 1e30", option, value);
    }
  }
}

}  // namespace

std::string metric_names() {
  return names_where([](const MetricEntry&) { return true; });
}

void check_metric(const MetricOptions& options) {
  const MetricEntry entry = options.custom ? MetricEntry{.name = kCustomMetric} : find_metric(options.spec);
  if (!options.custom) options.spec.allow_only(entry.parameters);
  const auto check_taken = [&](std::string_view option, bool given, bool MetricEntry::*takes) {
    if (given && !(entry.*takes)) {
      throw InputError("{} has no meaning for {}; it works with {}", option, entry.name, names_where(takes));
    }
  };
  check_taken("--weights", !options.weights.empty(), &MetricEntry::weights);
  check_taken("--box", !options.box.empty(), &MetricEntry::box);
  check_taken("--packed", options.packed, &MetricEntry::packed);
  check_numbers("--weights", options.weights);
  check_numbers("--box", options.box);
}

bool metric_compares_strings(const MetricOptions& options) {
  return options.custom || find_metric(options.spec).text != nullptr;
}

MetricTraits metric_traits(const MetricOptions& options) {
  return options.custom ? MetricTraits{} : find_metric(options.spec).traits;
}

std::unique_ptr<Metric> make_metric(const MetricOptions& options, DataShape shape) {
  if (options.custom) return options.custom();
  MakeMetric* const maker = maker_for(find_metric(options.spec), shape.kind);
  if (maker == nullptr) {
    throw InputError(
        "--metric {} does not work on {} data; these do: {}", options.spec.name(), name_of(shape.kind),
        names_where([&](const MetricEntry& entry) { return maker_for(entry, shape.kind) != nullptr; }));
  }
  if (!is_dense(shape.kind) && (!options.weights.empty() || !options.box.empty() || options.packed)) {
    throw InputError("--weights, --box and --packed need dense data, not {}", name_of(shape.kind));
  }
  if (!options.weights.empty() && options.weights.size() != shape.columns) {
    throw InputError("--weights has {} values, but the data has {} columns", options.weights.size(),
                     shape.columns);
  }
  if (options.box.size() > 1 && options.box.size() != shape.columns) {
    throw InputError("--box has {} values, but the data has {} columns; give one for all or one for each",
                     options.box.size(), shape.columns);
  }
  return maker(options, shape);
}

}  // namespace rankcover
