#include "src/distance/metrics/registry.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "src/core/error.h"
#include "src/distance/metrics/makers.h"

namespace rankcover {
namespace {

using Maker = MetricPointer (*)(const MetricOptions&, DataShape);

struct MetricEntry {
  std::string_view name;
  Maker dense = nullptr;
  Maker sparse = nullptr;
  Maker text = nullptr;
  std::string_view parameters{};
  bool weights = false;
  bool box = false;
  bool packed = false;

  [[nodiscard]] Maker maker(Kind kind) const {
    if (kind == Kind::kText) return text;
    return kind == Kind::kSparse ? sparse : dense;
  }
};

constexpr std::array kMetrics{
    MetricEntry{.name = "euclidean",
                .dense = make_euclidean,
                .sparse = make_sparse_euclidean,
                .weights = true,
                .box = true},
    MetricEntry{.name = "manhattan", .dense = make_manhattan, .weights = true, .box = true},
    MetricEntry{.name = "chebyshev", .dense = make_chebyshev, .weights = true, .box = true},
    MetricEntry{
        .name = "minkowski", .dense = make_minkowski, .parameters = "p", .weights = true, .box = true},
    MetricEntry{.name = "cosine", .dense = make_cosine, .sparse = make_sparse_cosine, .weights = true},
    MetricEntry{.name = "angle", .dense = make_angle, .sparse = make_sparse_angle, .weights = true},
    MetricEntry{.name = "dot", .dense = make_dot, .sparse = make_sparse_dot, .weights = true},
    MetricEntry{.name = "hamming", .dense = make_hamming, .packed = true},
    MetricEntry{.name = "jaccard", .dense = make_jaccard, .sparse = make_sparse_jaccard, .packed = true},
    MetricEntry{.name = "haversine", .dense = make_haversine},
    MetricEntry{.name = "edit", .text = make_edit},
};

template <class Wanted>
std::string names_where(const Wanted& wanted) {
  std::vector<std::string_view> names;
  for (const MetricEntry& entry : kMetrics) {
    if (std::invoke(wanted, entry)) names.push_back(entry.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

const MetricEntry& find_metric(const Spec& spec) {
  if (spec.name() == kCustomMetric)
    throw InputError("the metric is a program's own distance, and only that program can measure it");
  const auto* found = std::ranges::find(kMetrics, spec.name(), &MetricEntry::name);
  if (found == kMetrics.end()) {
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

std::unique_ptr<Metric> make_metric(const MetricOptions& options, DataShape shape) {
  if (options.custom) return options.custom();
  const Maker maker = find_metric(options.spec).maker(shape.kind);
  if (maker == nullptr) {
    throw InputError(
        "--metric {} does not work on {} data; these do: {}", options.spec.name(), name_of(shape.kind),
        names_where([&](const MetricEntry& entry) { return entry.maker(shape.kind) != nullptr; }));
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
