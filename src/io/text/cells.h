// The cells of a text table: where they end and what they hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rankcover {

// As a separator, a space stands for any run of spaces and tabs.
inline constexpr char kSpaces = ' ';

using Cells = std::vector<std::string_view>;

// Replaces `cells`, which come without padding or quotes. False if the line ends inside the last cell's
// quotes.
bool split_cells(std::string_view line, char separator, Cells& cells);
// How many cells there are up to the last that is not empty.
[[nodiscard]] std::size_t filled_width(const Cells& cells);

// Nothing but padding and separators, as spreadsheets save an empty row.
[[nodiscard]] bool is_empty_row(std::string_view line);
[[nodiscard]] bool is_comment(std::string_view line);

enum class Content : std::uint8_t {
  kEmpty,
  kNumber,     // With either decimal mark.
  kMissing,    // NA, ?, #DIV/0! and the like.
  kDecorated,  // Meant as a number, but not plainly one: 12%, $5, 1 200, 3 kg.
  kText,
};

[[nodiscard]] Content content_of(std::string_view cell);

// Whether a number's mark could separate thousands, as in 1.234 or 12,345.
[[nodiscard]] bool could_be_thousands(std::string_view number);
// The other decimal mark is accepted too, unless it could separate thousands.
[[nodiscard]] std::optional<double> parse_cell(std::string_view cell, char decimal_mark);

// Appends text as a cell. Quotes do not stop a spreadsheet from running a formula, but an apostrophe does. A
// name that already has some gets one more, so that the step can be undone.
void spell_cell(std::string_view name, std::string& out);

}  // namespace rankcover
