#include "src/io/text/row_parser.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>

#include "src/io/input/numbers.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr std::ptrdiff_t kExactDigits = 15;
constexpr std::array<std::string_view, 5> kNamesOfTotals{"Total", "TOTAL", "Totals", "Grand Total", "Sum"};

// Returns the end of the usable number at `at`, or null.
[[gnu::noinline]] const char* scan_decimal(const char* at, const char* end, char decimal_mark,
                                           double& value) {
  const auto [stop, error] = fast_float::from_chars_advanced(
      at, end, value, fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  return error == std::errc() && is_usable(value) ? stop : nullptr;
}

const char* skip_spaces(const char* at, const char* end) {
  while (at != end && *at == ' ') ++at;
  return at;
}

// Returns the end of the cell at `at`, or null if finding it takes the full rules.
const char* scan_unused(const char* at, const char* end, char separator) {
  const char* start = at;
  for (; at != end && *at != separator; ++at) {
    if (*at == '"' || *at == '\t') return nullptr;
  }
  return at == start && separator == kSpaces ? nullptr : at;
}

}  // namespace

LineFault open_quote(const Cells& cells) {
  return LineFault("its quote is not closed on this line; close it, and remove line breaks from cells",
                   cells.size() - 1);
}

RowParser::RowParser(const TableLayout& layout)
    : layout_(layout), values_(layout.coordinates.size()), targets_(layout.width()) {
  for (std::size_t i = 0; i < values_.size(); ++i) targets_[layout.coordinates[i]] = &values_[i];
}

bool RowParser::is_unusual_row(std::string_view line) {
  if (is_empty_row(line)) return false;
  if (!is_comment(line)) return true;
  // Where rows start with a name, the name may start with #.
  if (!layout_.starts_with_text()) return false;
  if (layout_.separator != kSpaces && line.starts_with("# ")) return false;
  split_cells(line, layout_.separator, cells_);
  return cells_.size() >= layout_.width() && filled_width(cells_) <= layout_.width() &&
         std::ranges::all_of(layout_.coordinates, [&](std::size_t column) {
           return content_of(cells_[column]) == Content::kNumber;
         });
}

std::span<const double> RowParser::parse(std::string_view line) {
  if (!targets_.empty() && targets_[0] == nullptr) check_name(line);
  if (!parse_plain(line)) parse_any(line);
  return values_;
}

std::string_view RowParser::name(std::string_view line) {
  split_cells(line, layout_.separator, cells_);
  if (layout_.separator == kSpaces) join_name();
  const std::string_view cell = cells_.at(*layout_.name_column);
  const std::string_view before(line.data(), cell.data());
  if (!trimmed(before).ends_with('"') || cell.find('"') == std::string_view::npos) return cell;
  // Inside quotes, a quote is doubled.
  name_.clear();
  for (std::size_t at = 0; at < cell.size(); at += cell.substr(at).starts_with("\"\"") ? 2 : 1)
    name_ += cell[at];
  return name_;
}

// The first cell is not read, but it may show that the line is no point.
void RowParser::check_name(std::string_view line) const {
  if (layout_.separator == kSpaces) return;
  if (is_comment(line)) {
    throw LineFault(
        "it could be a comment or a row whose name starts with #; delete the line or quote the name");
  }
  if (!layout_.has_header) return;
  const std::string_view name = trimmed(take_word(line, std::string{layout_.separator, '"'}).value_or(""));
  if (std::ranges::count(kNamesOfTotals, name) != 0) {
    throw LineFault(
        shown(name) + " looks like a row of totals; delete the line, or rename it if it is a point", 0);
  }
}

// A short cut for lines as programs write them. It gives up, never refuses: parse_any() has the rules.
bool RowParser::parse_plain(std::string_view line) {
  const char separator = layout_.separator;
  const char* at = line.data();
  const char* const end = at + line.size();
  if (targets_.empty() || separator == layout_.decimal_mark) return false;
  for (double* const target : targets_) {
    if (at == end) return false;
    if (target != nullptr && end - at > 2 && at[1] == separator && is_digit(*at)) {
      *target = *at - '0';
      at += 2;
      continue;
    }
    at = skip_spaces(at, end);
    if (target == nullptr) {
      at = scan_unused(at, end, separator);
    } else {
      const char* const start = at;
      std::uint64_t integer = 0;
      for (; at != end && is_digit(*at); ++at) integer = integer * 10 + static_cast<std::uint64_t>(*at - '0');
      *target = static_cast<double>(static_cast<std::int64_t>(integer));
      const bool is_integer = at != start && at - start <= kExactDigits && (at == end || *at == separator);
      if (!is_integer) at = scan_decimal(start, end, layout_.decimal_mark, *target);
    }
    if (at == nullptr || (at != end && *at++ != separator)) return false;
  }
  return skip_spaces(at, end) == end;
}

void RowParser::parse_any(std::string_view line) {
  if (!split_cells(line, layout_.separator, cells_)) throw open_quote(cells_);
  if (layout_.separator == kSpaces) join_name();
  if (cells_.size() < layout_.width() || filled_width(cells_) > layout_.width()) {
    const std::size_t found = cells_.size() < layout_.width() ? cells_.size() : filled_width(cells_);
    throw LineFault(fmt::format("it has {} column{}, but the table has {}; mend or delete the line", found,
                                found == 1 ? "" : "s", layout_.width()));
  }
  for (std::size_t column = 0; column < targets_.size(); ++column) {
    if (targets_[column] == nullptr) continue;
    const std::optional<double> value = parse_cell(cells_[column], layout_.decimal_mark);
    if (!value) refuse_cell(column);
    if (!is_usable(*value)) throw LineFault(why_unusable(*value), column);
    *targets_[column] = *value;
  }
}

// A name in front of space-separated numbers may be several words, unless a surplus word is a number.
void RowParser::join_name() {
  if (!layout_.starts_with_text() || cells_.size() <= layout_.width()) return;
  const auto surplus = std::span(cells_).subspan(1, cells_.size() - layout_.width());
  if (std::ranges::count(surplus, Content::kNumber, content_of) == 0) {
    cells_[0] = {cells_[0].begin(), surplus.back().end()};
    cells_.erase(cells_.begin() + 1, cells_.begin() + 1 + std::ssize(surplus));
  }
}

void RowParser::refuse_cell(std::size_t column) const {
  const std::string_view cell = cells_[column];
  if (content_of(cell) == Content::kNumber) {
    throw LineFault(
        fmt::format("the mark in {} could separate decimals or thousands; remove thousands separators, "
                    "and write decimals with '{}'",
                    shown(cell), layout_.decimal_mark),
        column);
  }
  if (cell.starts_with('[') && cell.ends_with(']') && cell.find_first_of(", ") != std::string_view::npos)
    throw LineFault(fmt::format("{} is a list; {}", shown(cell), kListRemedy), column);
  Columns others = layout_.coordinates;
  std::erase_if(others, [&](std::size_t other) {
    return other == column || layout_.contents[other] != Content::kNumber;
  });
  std::string message = cell.empty() ? "the cell is empty; " : shown(cell) + " is not a number; ";
  message += layout_.contents[column] != Content::kText ? "write a plain number or remove the line"
                                                        : "recode the column as numbers";
  if (!others.empty())
    message += fmt::format(", or leave the column out with --columns {}", spell_columns(others));
  throw LineFault(message, column);
}

}  // namespace rankcover
