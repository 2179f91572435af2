// Turning one line of a text table into coordinates.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "src/io/text/cells.h"
#include "src/io/text/table_layout.h"
#include "src/io/text/text_reader.h"

namespace rankcover {

inline constexpr std::string_view kListRemedy =
    "give each number a column, or save the rows with numpy.save()";

// For a line that split_cells() gave up on.
[[nodiscard]] LineFault open_quote(const Cells& cells);

// One per thread.
class RowParser {
 public:
  explicit RowParser(const TableLayout& layout);

  // False for an empty row or a comment.
  [[nodiscard]] bool is_row(std::string_view line) {
    return (!line.empty() && line[0] >= '-' && line[0] <= '9') || is_unusual_row(line);
  }
  // The coordinates, valid until the next call, or a LineFault.
  [[nodiscard]] std::span<const double> parse(std::string_view line);
  // The name in a line that was parsed, valid until the next call.
  [[nodiscard]] std::string_view name(std::string_view line);

 private:
  [[nodiscard]] bool is_unusual_row(std::string_view line);
  [[nodiscard]] bool parse_plain(std::string_view line);
  void check_name(std::string_view line) const;
  void parse_any(std::string_view line);
  void join_name();
  [[noreturn]] void refuse_cell(std::size_t column) const;

  const TableLayout& layout_;
  std::vector<double> values_;
  std::vector<double*> targets_;  // For each column of the file, its place in values_, if it has one.
  Cells cells_;
  std::string name_;
};

}  // namespace rankcover
