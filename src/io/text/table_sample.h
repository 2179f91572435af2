// The first lines of a text table, split into cells, and what they show about its columns.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "src/io/input/source.h"
#include "src/io/text/cells.h"

namespace rankcover {

struct SampleLine {
  std::string_view text;
  std::size_t offset = 0;  // From the source's position.
  std::uint64_t number = 0;
  Cells cells{};
  std::size_t numbers = 0;  // How many of the cells are.
};

struct TableSample {
  std::vector<SampleLine> lines;  // Neither empty nor comments.
  SampleLine comment;             // The last one above them, without its mark.
  char separator = ',';
  char decimal_mark = '.';
  // What most rows hold in each column: kNumber, kText, or kEmpty if no row holds anything. No columns if no
  // line has a number.
  std::vector<Content> columns;
};

// Consumes nothing, and refers to the source's buffer. Every rank samples the same lines, and so they agree.
[[nodiscard]] TableSample sample_table(Source& source);

}  // namespace rankcover
