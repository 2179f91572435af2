// The ids that `remove` is given.
#pragma once

#include <filesystem>
#include <vector>

#include "src/core/neighbor.h"

namespace rankcover {

struct ListedId {
  Id id;
  std::uint64_t line;
};

// One id a line, with empty lines and comments passed over. Returns each id once, ascending, with its first
// line.
[[nodiscard]] std::vector<ListedId> read_id_list(const std::filesystem::path& path);

}  // namespace rankcover
