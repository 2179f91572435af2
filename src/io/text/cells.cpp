#include "src/io/text/cells.h"

#include <algorithm>
#include <array>

#include "src/io/file_name.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

using namespace std::string_view_literals;

constexpr std::array kSpreadsheetErrors{"#N/A"sv,  "#DIV/0!"sv, "#VALUE!"sv, "#REF!"sv,
                                        "#NUM!"sv, "#NAME?"sv,  "#NULL!"sv};
constexpr std::array kMissingMarks{"na"sv, "n/a"sv, "<na>"sv, "null"sv, "none"sv,
                                   "?"sv,  "-"sv,   "."sv,    R"(\n)"sv};

bool starts_with_spreadsheet_error(std::string_view text) {
  return std::ranges::any_of(kSpreadsheetErrors,
                             [&](std::string_view error) { return text.starts_with(error); });
}

bool separates(char c, char separator) { return separator == kSpaces ? is_blank(c) : c == separator; }

// Where the quotes that open at `start` close. A doubled quote is part of the cell.
std::size_t closing_quote(std::string_view line, std::size_t start) {
  std::size_t at = line.find('"', start + 1);
  while (at != std::string_view::npos && line.substr(at).starts_with("\"\"")) at = line.find('"', at + 2);
  return at;
}

bool is_decorated(std::string_view cell) {
  std::string_view rest = cell;
  if (parse_number(take_word(rest).value_or(""))) return true;
  // Its pieces are the bytes of common currency signs, the typeset minus and apostrophe, and narrow spaces.
  constexpr std::string_view kDecorations =
      "$%()'_ ,.+-\xC2\xA0\xA3\xA5\xB0\xE2\x80\x82\x88\x89\x92\x99\xAC\xAF";
  for (std::size_t at = 0; at < cell.size(); ++at) {
    if (!is_digit(cell[at]) && kDecorations.find(cell[at]) == std::string_view::npos) return false;
    const bool joins_digits = cell[at] == '-' && at > 0 && at + 1 < cell.size() && is_digit(cell[at - 1]);
    if (joins_digits) return false;  // A date or a code.
  }
  return std::ranges::any_of(cell, is_digit);
}

}  // namespace

bool split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  for (std::size_t at = 0; at <= line.size(); ++at) {
    while (at < line.size() && is_blank(line[at]) && (separator == kSpaces || line[at] != separator)) ++at;
    if (separator == kSpaces && at == line.size()) break;
    const std::size_t start = at;
    if (line.substr(at).starts_with('"')) {
      const std::size_t closing = closing_quote(line, at);
      if (closing != std::string_view::npos) {
        at = closing;
      } else if (separator != kSpaces) {  // Among word vectors, a lone quote is a word.
        cells.push_back(line.substr(start));
        return false;
      }
    }
    while (at < line.size() && !separates(line[at], separator)) ++at;
    const std::string_view cell = trimmed(line.substr(start, at - start));
    const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    cells.push_back(quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell);
  }
  return true;
}

std::size_t filled_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

bool is_empty_row(std::string_view line) {
  // DOS programs end a file with Ctrl-Z.
  return line.find_first_not_of(" \t,;|\"\x1A\xC2\xA0") == std::string_view::npos;
}

bool is_comment(std::string_view line) {
  line = trimmed(line);
  return line.starts_with('#') && !starts_with_spreadsheet_error(line);
}

Content content_of(std::string_view cell) {
  if (cell.empty()) return Content::kEmpty;
  if (parse_number(cell, '.') || parse_number(cell, ',')) return Content::kNumber;
  if (starts_with_spreadsheet_error(cell) || std::ranges::count(kMissingMarks, lower_case(cell)) != 0) {
    return Content::kMissing;
  }
  return is_decorated(cell) ? Content::kDecorated : Content::kText;
}

bool could_be_thousands(std::string_view number) {
  const std::size_t first = number.find_first_of("0123456789");
  const std::size_t mark = number.find_first_of(".,");
  return mark != std::string_view::npos && first < mark && mark - first <= 3 && number[first] != '0' &&
         number.size() == mark + 4 && parse_count(number.substr(mark + 1));
}

std::optional<double> parse_cell(std::string_view cell, char decimal_mark) {
  if (const auto value = parse_number(cell, decimal_mark)) return value;
  if (could_be_thousands(cell)) return std::nullopt;
  return parse_number(cell, decimal_mark == '.' ? ',' : '.');
}

void spell_cell(std::string_view name, std::string& out) {
  const auto is_letter = [](unsigned char c) {
    return c >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  const auto is_plain = [&](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-' || c == '.';
  };
  if (!name.empty() && is_letter(name[0]) && std::ranges::all_of(name, is_plain)) {
    out += name;
    return;
  }
  out += '"';
  const std::size_t first = name.find_first_not_of("' ");
  if (first != std::string_view::npos && name.find_first_of("=+-@\t\r\n") == first) out += '\'';
  for (const char c : name) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace rankcover
