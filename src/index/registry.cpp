#include "src/index/registry.h"

#include <fmt/format.h>

#include "src/core/error.h"
#include "src/distance/metrics/sparse_metric.h"
#include "src/index/lsh/design.h"

namespace rankcover {
namespace {

bool any_metric(const Metric& /*metric*/) { return true; }
bool has_coordinates(const Metric& metric) { return dynamic_cast<const VectorMetric*>(&metric) != nullptr; }
bool has_euclidean_coordinates(const Metric& metric) {
  const auto* vectors = dynamic_cast<const VectorMetric*>(&metric);
  return vectors != nullptr && vectors->geometry().norm == Norm::kSquares &&
         vectors->geometry().periods.empty();
}
bool has_sparse_rows(const Metric& metric) { return dynamic_cast<const SparseMetric*>(&metric) != nullptr; }
bool has_triangle_inequality(const Metric& metric) { return metric.has_triangle_inequality(); }

bool has_hashes(const Metric& metric) { return metric.hash_family() != HashFamily::kNone; }

template <int kBytes>
double fixed_bytes(const IndexLoad& /*load*/) {
  return kBytes;
}
double lsh_bytes(const IndexLoad& load) { return 16 * load.spec.number("tables").value_or(16); }
double sash_bytes(const IndexLoad& load) { return 48 + 16 * load.spec.number("parents").value_or(4); }
// Lists and links, at the widths that hard data needs.
double descent_bytes(const IndexLoad& load) {
  return 2000 + 16 * static_cast<double>(load.k) + (load.row_bytes + static_cast<double>(load.columns)) / 4;
}

// The chart's coordinates, keys, and a node for each half-full leaf.
double grown_bytes(const IndexLoad& load) {
  const auto axes = static_cast<double>(std::min(load.columns, Chart::kMostAxes));
  return 16 + 4 * axes + (400 + 32 * axes) / load.spec.number("leaf").value_or(kTileRows);
}
// In many dimensions nearly every row has a cell to itself.
double quadtree_bytes(const IndexLoad& load) { return grown_bytes(load) + (load.columns > 4 ? 160 : 16); }
// The prefixes, as floats and in tiles.
double cluster_bytes(const IndexLoad& load) {
  return 24 + 6 * std::min(load.spec.number("prefix").value_or(96), static_cast<double>(load.columns) / 3);
}

constexpr std::string_view kPaged = "sketch leaf fanout";
constexpr std::string_view kCoordinates = "dense coordinates";
constexpr std::string_view kTriangle = "the triangle inequality";

constexpr std::array kIndexes{
    IndexEntry{"scan", "sketch", any_metric, "", build_scan, fixed_bytes<0>},
    IndexEntry{"kd", "sketch", has_coordinates, kCoordinates, build_kd_tree, fixed_bytes<0>},
    IndexEntry{"cover", "sketch base", has_triangle_inequality, kTriangle, build_cover_tree, fixed_bytes<0>},
    IndexEntry{"inverted", "", has_sparse_rows, "sparse rows", build_inverted, fixed_bytes<0>},
    IndexEntry{"rct", "sketch height rate build coverage", any_metric, "", build_rank_cover_tree,
               fixed_bytes<32>, "coverage"},
    IndexEntry{"lsh", "sketch tables hashes width probes", has_hashes, "a family of hashes", build_lsh,
               lsh_bytes, "probes"},
    // Its rounds span the ranks, so the coordinator runs them. A shard needs only a scan, for exact answers.
    IndexEntry{"descent", "sketch rounds", any_metric, "", build_scan, descent_bytes, "rounds", true},
    IndexEntry{"sash", "sketch parents build effort", any_metric, "", build_sash, sash_bytes, "effort", false,
               1.0 / 16},
    IndexEntry{"nets", "sketch bucket", has_triangle_inequality, kTriangle, build_navigating_nets,
               fixed_bytes<200>},
    IndexEntry{"mtree", kPaged, has_triangle_inequality, kTriangle, build_m_tree, grown_bytes},
    IndexEntry{"quad", "sketch leaf", has_coordinates, kCoordinates, build_quadtree, quadtree_bytes},
    IndexEntry{"r", kPaged, has_coordinates, kCoordinates, build_r_tree, grown_bytes},
    IndexEntry{"rstar", kPaged, has_coordinates, kCoordinates, build_r_star_tree, grown_bytes},
    IndexEntry{"rplus", kPaged, has_coordinates, kCoordinates, build_r_plus_tree, grown_bytes},
    IndexEntry{"x", kPaged, has_coordinates, kCoordinates, build_x_tree, grown_bytes},
    IndexEntry{"ss", kPaged, has_coordinates, kCoordinates, build_ss_tree, grown_bytes},
    IndexEntry{"sr", kPaged, has_coordinates, kCoordinates, build_sr_tree, grown_bytes},
    IndexEntry{"lsdh", "sketch leaf", has_coordinates, kCoordinates, build_lsd_tree, grown_bytes},
    IndexEntry{"zorder", kPaged, has_coordinates, kCoordinates, build_curve_tree, grown_bytes},
    IndexEntry{"hilbert", kPaged, has_coordinates, kCoordinates, build_curve_tree, grown_bytes},
    IndexEntry{"cluster", "sketch clusters prefix probes", has_euclidean_coordinates,
               "dense rows under a Euclidean norm", build_cluster_index, cluster_bytes, "probes"},
};

struct ParameterRange {
  const char* name;
  double least;
  double most;
  bool whole;
};

constexpr std::array kRanges{
    ParameterRange{"base", 1.1, 16, false},
    ParameterRange{"height", 1, 32, true},
    ParameterRange{"rate", 2, 1e9, false},
    ParameterRange{"build", 1, kMostEffort, false},
    ParameterRange{"coverage", 1, kMostEffort, false},
    ParameterRange{"tables", 1, LshDesign::kMostTables, true},
    ParameterRange{"hashes", 1, LshDesign::kMostHashes, true},
    ParameterRange{"width", 1e-150, 1e150, false},
    ParameterRange{"probes", 1, kMostEffort, true},
    ParameterRange{"rounds", 1, 100, true},
    ParameterRange{"parents", 1, 32, true},
    ParameterRange{"leaf", 4, kTileRows, true},
    ParameterRange{"fanout", 4, kTileRows, true},
    ParameterRange{"bucket", 1, 1e9, false},
    ParameterRange{"clusters", 1, 65536, true},
    ParameterRange{"prefix", 1, 192, true},
    ParameterRange{"effort", 0.01, kMostEffort, false},
};

template <class Wanted>
std::string indexes_where(const Wanted& wanted) {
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
                     indexes_where([](const IndexEntry&) { return true; }));
  }
  return *found;
}

bool is_approximate(const Spec& spec) {
  return spec.name() != kAutoIndex && !find_index(spec.name()).effort.empty();
}

void check_index(const Spec& spec) {
  spec.allow_only(spec.name() == kAutoIndex ? "sketch" : find_index(spec.name()).parameters);
  std::ignore = spec.flag("sketch");
  for (const auto& [name, least, most, whole] : kRanges) {
    const double value = spec.number(name).value_or(least);
    if (const bool fits = value >= least && value <= most && (!whole || value == std::floor(value)); !fits) {
      throw InputError("--index: {} must be {}from {} to {}, not {}", name, whole ? "a whole number " : "",
                       least, most, value);
    }
  }
  if (spec.number("height") && spec.number("rate"))
    throw InputError("--index: give height or rate; each sets the other");
}

std::optional<double> given_effort(const Spec& spec) {
  return is_approximate(spec) ? spec.number(std::string(find_index(spec.name()).effort)) : std::nullopt;
}

void check_index_fits(const Spec& spec, const Metric& metric) {
  if (spec.name() == kAutoIndex) return;
  if (const IndexEntry& chosen = find_index(spec.name()); !chosen.fits(metric)) {
    throw InputError("--index {} needs {}, which this metric on this data lacks; these fit: {}", chosen.name,
                     chosen.needs,
                     indexes_where([&](const IndexEntry& entry) { return entry.fits(metric); }));
  }
}

}  // namespace rankcover
