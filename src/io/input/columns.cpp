#include "src/io/input/columns.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "src/core/error.h"
#include "src/core/points.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

using Range = std::pair<std::size_t, std::size_t>;  // 1-based and inclusive.

std::optional<Range> parse_range(std::string_view item, std::size_t count) {
  if (item.empty() || item == "-") return std::nullopt;
  const std::size_t dash = item.find('-');
  const std::string_view from = trimmed(item.substr(0, dash));
  const std::string_view to = dash == std::string_view::npos ? from : trimmed(item.substr(dash + 1));
  const auto first = from.empty() ? 1 : parse_count(from);
  const auto last = to.empty() ? count : parse_count(to);
  if (!first || !last) return std::nullopt;
  return Range{*first, *last};
}

Range find_name(const std::string& file, std::string_view name, std::span<const std::string> names,
                std::string_view option) {
  if (names.empty()) {
    throw InputError("{}: {} is not a number or a range such as 1-3, and {} has no header", option,
                     shown(name), file);
  }
  const auto found = std::ranges::find(names, name);
  if (name.empty() || found == names.end())
    throw InputError("{}: {} has no column named {}", option, file, shown(name));
  if (std::ranges::count(names, name) > 1) {
    throw InputError("{}: {} has several columns named {}; give the number of one", option, file,
                     shown(name));
  }
  const auto column = static_cast<std::size_t>(found - names.begin()) + 1;
  return {column, column};
}

}  // namespace

Columns select_columns(const std::string& file, std::string_view list, std::size_t count,
                       std::span<const std::string> names, std::string_view option) {
  if (count == 0) throw InputError("{}: its rows have no columns", file);
  if (count > kMostDenseColumns) {
    throw InputError("{}: {} columns are more than the limit of {}", file, count, kMostDenseColumns);
  }
  if (list.empty()) list = "1-";
  Columns columns;
  std::vector<bool> taken(count);
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    const std::string_view item = trimmed(list.substr(start, end - start));
    start = end + 1;
    const std::optional<Range> range = parse_range(item, count);
    const auto [first, last] = range ? *range : find_name(file, item, names, option);
    if (first == 0 || std::max(first, last) > count) {
      throw InputError("{} {}: the columns of {} are numbered 1 to {}", option, item, file, count);
    }
    if (first > last)
      throw InputError("{} {}: a range goes from the lower number to the higher", option, item);
    for (std::size_t column = first - 1; column < last; ++column) {
      if (taken[column]) throw InputError("{} {}: column {} is listed twice", option, list, column + 1);
      taken[column] = true;
      columns.push_back(column);
    }
  }
  return columns;
}

std::string spell_columns(const Columns& columns) {
  std::string list;
  for (std::size_t first = 0, last = 0; first < columns.size(); first = ++last) {
    while (last + 1 < columns.size() && columns[last + 1] == columns[last] + 1) ++last;
    list += fmt::format("{}{}", first == 0 ? "" : ",", columns[first] + 1);
    if (last > first) list += fmt::format("-{}", columns[last] + 1);
  }
  return list;
}

bool are_all_columns(const Columns& columns, std::size_t count) {
  return columns.size() == count && std::ranges::is_sorted(columns);
}

std::string describe_columns(const Columns& columns, std::size_t count) {
  const std::string_view noun = columns.size() == 1 ? "column" : "columns";
  if (are_all_columns(columns, count)) return fmt::format("{} {}", count, noun);
  return fmt::format("{} {} of {}", noun, spell_columns(columns), count);
}

void refuse_columns(const std::string& file, std::string_view list, std::string_view content) {
  if (!list.empty()) throw InputError("--columns is for dense data, but {} holds {}", file, content);
}

}  // namespace rankcover
