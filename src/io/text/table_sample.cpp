#include "src/io/text/table_sample.h"

#include <algorithm>
#include <map>
#include <span>

#include "src/io/text/lines.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr std::size_t kFewestLines = 8;
constexpr std::size_t kMostLines = 200;
constexpr std::size_t kFirstBytes = std::size_t{64} << 10;

void take_lines(Source& source, TableSample& sample) {
  for (std::size_t bytes = kFirstBytes;; bytes *= 4) {
    const bool is_last_try = source.peek(bytes).size() < bytes || bytes >= kLongestLine;
    sample = {};
    Lines lines(peek_lines(source, bytes, 1));
    for (std::uint64_t number = 1; sample.lines.size() < kMostLines; ++number) {
      const std::size_t offset = lines.offset();
      const auto text = lines.next();
      if (!text) break;
      if (is_comment(*text)) {
        if (sample.lines.empty()) sample.comment = {trimmed(*text).substr(1), offset, number};
      } else if (!is_empty_row(*text)) {
        sample.lines.push_back({*text, offset, number});
      }
    }
    if (is_last_try || sample.lines.size() >= kFewestLines) return;
  }
}

void split_lines(std::span<SampleLine> lines, char separator) {
  for (SampleLine& line : lines) {
    split_cells(line.text, separator, line.cells);
    line.numbers = static_cast<std::size_t>(std::ranges::count(line.cells, Content::kNumber, content_of));
  }
}

// Splits at the first separator that sets numbers apart in most lines with digits. The likelier a character
// is to occur inside a cell, the later it is tried.
char split_at_separator(std::span<SampleLine> lines) {
  const auto with_digits = std::ranges::count_if(
      lines, [](const SampleLine& line) { return std::ranges::any_of(line.text, is_digit); });
  for (const char separator : {'\t', ';', '|', ','}) {
    const auto holds_it = [&](const SampleLine& line) {
      return line.text.find(separator) != std::string_view::npos;
    };
    if (std::ranges::none_of(lines, holds_it)) continue;
    split_lines(lines, separator);
    const auto split = std::ranges::count_if(lines, [&](const SampleLine& line) {
      // Tabs that only indent a line or follow a comma are padding.
      const bool padded = separator == '\t' && (trimmed(line.text).find('\t') == std::string_view::npos ||
                                                line.cells[0].ends_with(',') || line.cells[0].ends_with(';'));
      return line.cells.size() > 1 && line.numbers > 0 && !padded;
    });
    // Runs of spaces take in tabs, so a tie loses nothing by going to them.
    if (split > 0 && 2 * split >= with_digits + (separator == '\t' ? 1 : 0)) return separator;
  }
  split_lines(lines, kSpaces);
  return kSpaces;
}

// The lines with numbers and the commonest count of cells; of equally common counts, the first to occur.
std::vector<const SampleLine*> typical_rows(std::span<const SampleLine> lines) {
  std::map<std::size_t, std::vector<const SampleLine*>> by_count;
  for (const SampleLine& line : lines) {
    if (line.numbers > 0) by_count[line.cells.size()].push_back(&line);
  }
  std::vector<const SampleLine*> typical;
  for (const auto& [count, rows] : by_count) {
    if (rows.size() > typical.size() || (rows.size() == typical.size() && rows[0] < typical[0]))
      typical = rows;
  }
  return typical;
}

Content column_content(std::span<const SampleLine* const> rows, std::size_t column) {
  std::size_t filled = 0;
  std::size_t text = 0;
  std::size_t numbers = 0;
  for (const SampleLine* row : rows) {
    const Content content = content_of(row->cells[column]);
    filled += content != Content::kEmpty ? 1 : 0;
    text += content == Content::kText ? 1 : 0;
    numbers += content == Content::kNumber || content == Content::kDecorated ? 1 : 0;
  }
  if (filled == 0) return Content::kEmpty;
  return text > numbers ? Content::kText : Content::kNumber;
}

// Numbers such as 1.234 prove nothing. Without proof, semicolons go with decimal commas.
char find_decimal_mark(std::span<const SampleLine* const> rows, const TableSample& sample) {
  for (const SampleLine* row : rows) {
    for (std::size_t column = 0; column < sample.columns.size(); ++column) {
      const std::string_view cell = row->cells[column];
      const std::size_t mark = cell.find_first_of(".,");
      if (mark == std::string_view::npos || sample.columns[column] != Content::kNumber) continue;
      if (parse_number(cell, cell[mark]) && !could_be_thousands(cell)) return cell[mark];
    }
  }
  return sample.separator == ';' ? ',' : '.';
}

}  // namespace

TableSample sample_table(Source& source) {
  TableSample sample;
  take_lines(source, sample);
  sample.separator = split_at_separator(sample.lines);
  split_cells(sample.comment.text, sample.separator, sample.comment.cells);
  const std::vector<const SampleLine*> rows = typical_rows(sample.lines);
  if (rows.empty()) return sample;

  // A separator at the end of every line adds no column.
  std::size_t width = 0;
  for (const SampleLine* row : rows) width = std::max(width, filled_width(row->cells));
  for (std::size_t column = 0; column < width; ++column)
    sample.columns.push_back(column_content(rows, column));
  sample.decimal_mark = find_decimal_mark(rows, sample);
  return sample;
}

}  // namespace rankcover
