#include "src/index/registry.h"

#include <fmt/format.h>

#include "src/core/error.h"
#include "src/distance/metrics/sparse_metric.h"

namespace rankcover {
namespace {

bool any_metric(const Metric& /*metric*/) { return true; }
bool has_coordinates(const Metric& metric) { return dynamic_cast<const VectorMetric*>(&metric) != nullptr; }
bool has_sparse_rows(const Metric& metric) { return dynamic_cast<const SparseMetric*>(&metric) != nullptr; }
bool has_triangle_inequality(const Metric& metric) { return metric.has_triangle_inequality(); }

constexpr std::array kIndexes{
    IndexEntry{"scan", "sketch", any_metric, "", build_scan},
    IndexEntry{"kd", "sketch", has_coordinates, "dense coordinates", build_kd_tree},
    IndexEntry{"cover", "sketch base", has_triangle_inequality, "the triangle inequality", build_cover_tree},
    IndexEntry{"inverted", "", has_sparse_rows, "sparse rows", build_inverted},
};

template <class Wanted>
std::string names_where(const Wanted& wanted) {
  std::string names(kAutoIndex);
  for (const IndexEntry& entry : kIndexes) names += wanted(entry) ? fmt::format(", {}", entry.name) : "";
  return names;
}

}  // namespace

std::span<const IndexEntry> index_registry() { return kIndexes; }

const IndexEntry& find_index(std::string_view name) {
  const auto* found = std::ranges::find(kIndexes, name, &IndexEntry::name);
  if (found == kIndexes.end()) {
    throw InputError("--index: there is no index '{}'; choose from {}", name,
                     names_where([](const IndexEntry&) { return true; }));
  }
  return *found;
}

bool is_approximate(const Spec& spec) {
  return spec.name() != kAutoIndex && !find_index(spec.name()).effort.empty();
}

void check_index(const Spec& spec) {
  spec.allow_only(spec.name() == kAutoIndex ? "sketch" : find_index(spec.name()).parameters);
  std::ignore = spec.flag("sketch");
  const double base = spec.number("base").value_or(2);
  if (const bool in_range = base >= 1.1 && base <= 16; !in_range) {
    throw InputError("--index: base must be from 1.1 to 16, not {}", base);
  }
}

void check_index_fits(const Spec& spec, const Metric& metric) {
  if (spec.name() == kAutoIndex) return;
  if (const IndexEntry& chosen = find_index(spec.name()); !chosen.fits(metric)) {
    throw InputError("--index {} needs {}, which this metric on this data lacks; these fit: {}", chosen.name,
                     chosen.needs, names_where([&](const IndexEntry& entry) { return entry.fits(metric); }));
  }
}

}  // namespace rankcover
