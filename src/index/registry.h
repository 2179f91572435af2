// Indexes by name. The conformance tests run over this list.
#pragma once

#include <span>
#include <string_view>

#include "src/index/builders.h"

namespace rankcover {

// What an index's memory depends on.
struct IndexLoad {
  const Spec& spec;
  double row_bytes;
  std::size_t columns;
  std::uint64_t k;  // 0 for a radius.
};

struct IndexEntry {
  std::string_view name;
  std::string_view parameters;
  // What the index asks of a metric, and the same in words.
  bool (*fits)(const Metric&);
  std::string_view needs;
  std::unique_ptr<Index> (*build)(const Space&, const Blueprint&);
  // What it holds for each row at its peak, beyond the rows, a k-d tree's tiles and the answers.
  double (*bytes_per_row)(const IndexLoad&);
  // For an index that is approximate by nature, the parameter that says how hard it looks.
  std::string_view effort{};
  bool graph_only = false;  // It finds the k neighbours of stored rows, and answers no other query.
  double effort_step = 1;   // The least effort worth trying, and the least change to it.
};

inline constexpr std::string_view kAutoIndex = "auto";
// Enough to exhaust any index.
inline constexpr double kMostEffort = 1e10;

[[nodiscard]] std::span<const IndexEntry> index_registry();
[[nodiscard]] const IndexEntry& find_index(std::string_view name);

[[nodiscard]] bool is_approximate(const Spec& spec);
// The value of an approximate index's effort parameter, if the spec has it.
[[nodiscard]] std::optional<double> given_effort(const Spec& spec);

// Refuses an unknown index or parameter.
void check_index(const Spec& spec);
// Refuses an index that does not suit the metric, naming those that do.
void check_index_fits(const Spec& spec, const Metric& metric);

}  // namespace rankcover
