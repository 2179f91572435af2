// The ids that `remove` is given, and dropping their rows.
#pragma once

#include <filesystem>
#include <vector>

#include "shard/shard.h"

namespace rankcover {

struct ListedId {
  Id id;
  std::uint64_t line;
};

// One id a line, with empty lines and comments passed over. Returns each id once, ascending, with its first
// line.
[[nodiscard]] std::vector<ListedId> read_id_list(const std::filesystem::path& path);

[[nodiscard]] std::string why_absent(Id id, Id next_id);

// `removed` ascends. The rows may be in any order.
void drop_rows(OwnedRows& rows, std::span<const Id> removed);

}  // namespace rankcover
