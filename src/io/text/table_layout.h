// Where the rows of a text table start, and which of its columns are coordinates.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/io/input/columns.h"
#include "src/io/input/source.h"
#include "src/io/reader.h"
#include "src/io/text/cells.h"

namespace rankcover {

struct TableLayout {
  char separator = ',';
  char decimal_mark = '.';
  bool has_header = false;
  std::vector<Content> contents;  // Of every column of the file.
  Columns coordinates;
  std::vector<std::string> coordinate_names;  // If there is a header.
  std::optional<std::size_t> name_column;     // If names were asked for.
  std::uint64_t first_line = 1;
  std::optional<std::uint64_t> promised_rows;  // By word2vec's first line.
  std::string description;

  [[nodiscard]] std::size_t width() const { return contents.size(); }
  [[nodiscard]] bool starts_with_text() const { return !contents.empty() && contents[0] == Content::kText; }
};

// Consumes the title and the header.
[[nodiscard]] TableLayout read_table_layout(Source& source, const ReadOptions& options);

}  // namespace rankcover
