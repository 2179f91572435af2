// The value of --columns.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rankcover {

// 0-based, in the order of the coordinates.
using Columns = std::vector<std::size_t>;

// An empty `list` selects all `count` columns. `names` is the header, if the file has one.
[[nodiscard]] Columns select_columns(const std::string& file, std::string_view list, std::size_t count,
                                     std::span<const std::string> names = {},
                                     std::string_view option = "--columns");

// As one would type them: "1-3,7".
[[nodiscard]] std::string spell_columns(const Columns& columns);
// "columns 1-54 of 55", or "55 columns" for all of them.
[[nodiscard]] std::string describe_columns(const Columns& columns, std::size_t count);
[[nodiscard]] bool are_all_columns(const Columns& columns, std::size_t count);

// For formats whose rows have no columns to choose from.
void refuse_columns(const std::string& file, std::string_view list, std::string_view content);

}  // namespace rankcover
