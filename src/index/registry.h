// Indexes by name. The conformance tests run over this list.
#pragma once

#include <span>
#include <string_view>

#include "src/index/index_entry.h"

namespace rankcover {

inline constexpr std::string_view kAutoIndex = "auto";

[[nodiscard]] std::span<const IndexEntry> index_registry();
[[nodiscard]] const IndexEntry& find_index(std::string_view name);
// The index that `auto` starts from.
[[nodiscard]] const IndexEntry& likeliest_index(const Metric& metric);

[[nodiscard]] bool is_approximate(const Spec& spec);
// The value of an approximate index's effort parameter, if the spec has it.
[[nodiscard]] std::optional<double> given_effort(const Spec& spec);

// Refuses an unknown index or parameter.
void check_index(const Spec& spec);
// Refuses an index that does not suit the metric, naming those that do.
void check_index_fits(const Spec& spec, const Metric& metric);

}  // namespace rankcover
