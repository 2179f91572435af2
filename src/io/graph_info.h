// Recognising a result.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace rankcover {

struct GraphInfo {
  std::string format;
  std::uint64_t rows = 0;
  std::optional<std::uint64_t> k{};  // If all rows have room for the same number of neighbours.
  std::uint64_t edges = 0;
  bool has_distances = true;
  // An edge list does not show rows without neighbours after its last source.
  bool may_have_more_rows = false;
};

// Nothing unless the file is plainly a result. One that could as well be data is taken for data.
[[nodiscard]] std::optional<GraphInfo> inspect_graph(const std::filesystem::path& path);

}  // namespace rankcover
