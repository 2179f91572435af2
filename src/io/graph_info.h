// Recognising a result that rankcover wrote.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace rankcover {

struct GraphInfo {
  std::string format;
  std::uint64_t rows;  // An edge list does not show rows without neighbours after its last source.
  std::optional<std::uint64_t> k;
  std::uint64_t edges;
};

// Nothing if the file is not such a result.
[[nodiscard]] std::optional<GraphInfo> inspect_graph(const std::filesystem::path& path);

}  // namespace rankcover
