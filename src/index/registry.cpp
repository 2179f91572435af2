#include "src/index/registry.h"

#include <fmt/ranges.h>

#include "src/core/error.h"
#include "src/core/registry.h"

namespace rankcover {

RANKCOVER_REGISTRY(IndexEntry, index_registry, scan_index, kd_index, cover_index, inverted_index, rct_index,
                   lsh_index, descent_index, sash_index, nets_index, m_tree_index, quadtree_index,
                   r_tree_index, r_star_index, r_plus_index, x_tree_index, ss_tree_index, sr_tree_index,
                   lsd_index, z_order_index, hilbert_index, cluster_index)

namespace {

template <class Wanted>
std::string indexes_where(const Wanted& wanted) {
  std::string names(kAutoIndex);
  for (const IndexEntry& entry : index_registry())
    names += wanted(entry) ? fmt::format(", {}", entry.name) : "";
  return names;
}

}  // namespace

const IndexEntry& find_index(std::string_view name) {
  const auto found = std::ranges::find(index_registry(), name, &IndexEntry::name);
  if (found == index_registry().end()) {
    throw InputError("--index: there is no index '{}'; choose from {}", name,
                     indexes_where([](const IndexEntry&) { return true; }));
  }
  return *found;
}

const IndexEntry& likeliest_index(const Metric& metric) {
  for (const std::string_view name : {"inverted", "kd"}) {
    if (find_index(name).fits(metric)) return find_index(name);
  }
  return find_index("scan");
}

bool is_approximate(const Spec& spec) {
  return spec.name() != kAutoIndex && !find_index(spec.name()).effort.empty();
}

void check_index(const Spec& spec) {
  const IndexEntry entry = spec.name() == kAutoIndex ? IndexEntry() : find_index(spec.name());
  std::vector<std::string_view> known;
  if (entry.takes_sketch) known.emplace_back("sketch");
  for (const IndexParameter& parameter : entry.parameters) known.emplace_back(parameter.name);
  spec.allow_only(fmt::format("{}", fmt::join(known, " ")));
  std::ignore = spec.flag("sketch");
  for (const auto& [name, least, most, whole] : entry.parameters) {
    const double value = spec.number(name).value_or(least);
    if (const bool fits = value >= least && value <= most && (!whole || value == std::floor(value)); !fits) {
      throw InputError("--index: {} must be {}from {} to {}, not {}", name, whole ? "a whole number " : "",
                       least, most, value);
    }
  }
  if (entry.check != nullptr) entry.check(spec);
}

std::optional<double> given_effort(const Spec& spec) {
  return is_approximate(spec) ? spec.number(std::string(find_index(spec.name()).effort)) : std::nullopt;
}

void check_index_fits(const Spec& spec, const Metric& metric) {
  if (spec.name() == kAutoIndex) return;
  if (const IndexEntry& chosen = find_index(spec.name()); !chosen.fits(metric)) {
    throw InputError("--index {} needs {}, which this metric on this data lacks; these fit: {}", chosen.name,
                     chosen.needs.words,
                     indexes_where([&](const IndexEntry& entry) { return entry.fits(metric); }));
  }
}

}  // namespace rankcover
