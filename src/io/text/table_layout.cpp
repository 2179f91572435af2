#include "src/io/text/table_layout.h"

#include <algorithm>
#include <span>

#include "src/io/file_name.h"
#include "src/io/formats/formats.h"
#include "src/io/text/row_parser.h"
#include "src/io/text/table_sample.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

// What stands above the rows.
struct Preamble {
  std::size_t lines = 0;  // Of the sample's.
  std::vector<std::string> names{};
  std::string note{};
  std::optional<std::uint64_t> rows{};
};

// Such as "id", "doc_id", "Cell ID" and "ParticleIDs", but not "grid".
bool names_ids(std::string_view name) {
  if (name.starts_with("Unnamed: 0")) return true;
  if (name.ends_with('s') || name.ends_with('S')) name.remove_suffix(1);
  if (!lower_case(name).ends_with("id")) return false;
  if (name.size() == 2) return true;
  const char before = name[name.size() - 3];
  return std::string_view("_-. ").find(before) != std::string_view::npos ||
         (before >= 'a' && before <= 'z' && name[name.size() - 2] == 'I');
}

// For the first column, which is where pandas and R put row numbers.
bool is_id_name(std::string_view name) { return name.empty() || name == "index" || names_ids(name); }

bool is_whole(std::string_view cell) { return parse_count(cell).has_value(); }

bool counts_from(std::span<const std::string_view> cells, std::uint64_t first) {
  return std::ranges::all_of(cells, [&](std::string_view cell) { return parse_count(cell) == first++; });
}

class PreambleFinder {
 public:
  PreambleFinder(const TableSample& sample, const std::string& file)
      : sample_(sample), lines_(sample.lines), width_(sample.columns.size()), file_(file) {}

  [[nodiscard]] Preamble find() const {
    if (starts_with_word2vec_sizes())
      return {.lines = 1, .note = "word2vec sizes on line 1", .rows = parse_count(lines_[0].cells[0])};
    std::size_t rows = 0;
    while (rows < lines_.size() && !is_row(lines_[rows])) ++rows;
    for (std::size_t line = 0; line < rows; ++line) {
      const bool is_title =
          line + 1 < rows && is_header(lines_[line + 1]) && lines_[line + 1].number > lines_[line].number + 1;
      if (is_header(lines_[line]) && !is_title) return headed(line, {});
    }
    if (rows > 0 && rows < lines_.size() && lacks_first_name(lines_[rows - 1], lines_[rows]))
      return headed(rows - 1, {""});
    return without_header(rows);
  }

 private:
  [[nodiscard]] bool starts_with_word2vec_sizes() const {
    const Cells& cells = lines_[0].cells;
    return sample_.separator == kSpaces && sample_.columns[0] == Content::kText && cells.size() == 2 &&
           parse_count(cells[0]) && parse_count(cells[1]) == width_ - 1;
  }

  // How many of the line's cells in columns of numbers hold `content`.
  [[nodiscard]] std::size_t count(const SampleLine& line, Content content) const {
    std::size_t found = 0;
    for (std::size_t column = 0; column < std::min(width_, line.cells.size()); ++column) {
      found +=
          sample_.columns[column] == Content::kNumber && content_of(line.cells[column]) == content ? 1 : 0;
    }
    return found;
  }
  [[nodiscard]] std::size_t number_columns() const {
    return static_cast<std::size_t>(std::ranges::count(sample_.columns, Content::kNumber));
  }

  // Even a faulty row counts, so that it is reported and not taken for a title.
  [[nodiscard]] bool is_row(const SampleLine& line) const {
    if (has_numbered_names(line)) return false;
    const std::size_t values = number_columns() - count(line, Content::kText) - count(line, Content::kEmpty);
    if (line.cells.size() < width_)
      return count(line, Content::kNumber) > 0 && line.numbers == filled_width(line.cells);
    return 2 * values > number_columns();
  }

  // Names that are numbers: after `id`, as pandas numbers unnamed columns, or as years.
  [[nodiscard]] bool has_numbered_names(const SampleLine& line) const {
    if (width_ < 2 || filled_width(line.cells) != width_) return false;
    if (&line == lines_.data() && starts_with_numbered_header()) return true;
    const std::string_view first = line.cells[0];
    const auto others = std::span(line.cells).subspan(1, width_ - 1);
    if (lower_case(first) == "id" || first == "Unnamed: 0" || (is_id_name(first) && counts_from(others, 0)))
      return true;
    const std::uint64_t year = parse_count(others[0]).value_or(0);
    return &line == lines_.data() && content_of(first) != Content::kNumber && others.size() > 1 &&
           year >= 1800 && year <= 2100 && counts_from(others, year);
  }

  // pandas numbers a matrix's columns from 0, and named ones may stand on either side. A row does not count
  // that far above one of decimals, nor have words where the others have numbers.
  [[nodiscard]] bool starts_with_numbered_header() const {
    constexpr std::size_t kFewestNames = 8;
    const Cells& cells = lines_[0].cells;
    const auto first = static_cast<std::size_t>(std::ranges::find(cells, "0") - cells.begin());
    const std::size_t names = lines_[0].numbers;
    if (names < kFewestNames || first + names > width_ ||
        !counts_from(std::span(cells).subspan(first, names), 0))
      return false;
    return count(lines_[0], Content::kText) > 0 ||
           (lines_.size() > 1 && lines_[1].cells.size() >= width_ &&
            std::ranges::none_of(std::span(lines_[1].cells).subspan(first, names), is_whole));
  }

  [[nodiscard]] bool is_header(const SampleLine& line) const {
    if (has_numbered_names(line)) return true;
    const std::size_t filled = filled_width(line.cells);
    const bool fits =
        filled == width_ || (filled > width_ && line.cells.size() <= lines_.back().cells.size());
    return fits && count(line, Content::kNumber) == 0 && count(line, Content::kText) > 0;
  }

  // R's write.table() gives the column of row names no header cell.
  [[nodiscard]] bool lacks_first_name(const SampleLine& line, const SampleLine& row) const {
    const bool named_rows = sample_.columns[0] == Content::kText ||
                            (row.text.starts_with("\"1\"") && row.text.back() != '"') ||
                            (row.cells[0] == "1" && width_ > 2 && rows_are_numbered(row));
    return filled_width(line.cells) == width_ - 1 && line.numbers == 0 && named_rows;
  }
  [[nodiscard]] bool rows_are_numbered(const SampleLine& first) const {
    Cells names;
    for (const SampleLine& row : std::span(&first, &lines_.back() + 1)) names.push_back(row.cells[0]);
    return names.size() > 2 && counts_from(names, 1);
  }

  [[nodiscard]] Preamble headed(std::size_t line, std::vector<std::string> names) const {
    const Cells& cells = lines_[line].cells;
    names.insert(names.end(), cells.begin(),
                 cells.begin() + static_cast<std::ptrdiff_t>(filled_width(cells)));
    return {line + 1, names,
            fmt::format("{}header on line {}", line > 0 ? "title above the " : "", lines_[line].number)};
  }

  [[nodiscard]] Preamble without_header(std::size_t rows) const {
    Preamble preamble;
    while (preamble.lines < rows && is_title(lines_[preamble.lines])) ++preamble.lines;
    if (preamble.lines < lines_.size()) refuse_numbered_names(preamble.lines);
    if (preamble.lines > 0) {
      const SampleLine& title = lines_[preamble.lines - 1];
      refuse_misfit_header(title);
      preamble.note = fmt::format("title down to line {}", title.number);
    }
    return preamble;
  }

  [[nodiscard]] bool is_title(const SampleLine& line) const {
    const bool is_row_with_other_separators =
        std::ranges::any_of(line.text, is_digit) &&
        line.text.find_first_not_of("0123456789eE+-.,;|\t \"") == std::string_view::npos;
    if (is_row_with_other_separators) return false;
    if (sample_.separator != kSpaces) return line.numbers == 0;
    return 2 * line.numbers < line.cells.size() && content_of(line.cells[0]) == Content::kText;
  }

  // Fewer names than columns are the mark of decimal commas in a comma-separated file.
  void refuse_misfit_header(const SampleLine& line) const {
    const std::size_t names = filled_width(line.cells);
    const bool one_column_of_decimals =
        sample_.separator == ',' && width_ == 2 && sample_.decimal_mark == '.' &&
        lines_.back().text.find_first_not_of("0123456789-,") == std::string_view::npos;
    if (sample_.separator == kSpaces || line.cells.size() == width_ || (names < 2 && !one_column_of_decimals))
      return;
    refuse_line(
        file_, line.number,
        LineFault(fmt::format("the header has {} name{}, but the rows have {} columns; name every column and "
                              "write decimals with points, or start the line with # if it is a title",
                              names, names == 1 ? "" : "s", width_)));
  }

  void refuse_numbered_names(std::size_t first) const {
    const SampleLine& line = lines_[first];
    const auto numbers = std::span(line.cells).subspan(sample_.columns[0] == Content::kText ? 1 : 0);
    if (numbers.size() < 3 || lines_.size() - first < 3 || !counts_from(numbers, 0)) return;
    for (const SampleLine& row : lines_.subspan(first + 1)) {
      if (std::ranges::any_of(row.cells, is_whole)) return;
    }
    refuse_line(
        file_, line.number,
        LineFault("0, 1, 2, ... could be a row or the column names that pandas writes; start the line with # "
                  "and a space if they are names, or write its 0 as 0.0"));
  }

  const TableSample& sample_;
  std::span<const SampleLine> lines_;
  std::size_t width_;
  const std::string& file_;
};

// numpy.savetxt() writes the header as a comment, and a header whose first name is # looks like one.
std::vector<std::string> names_in_comment(const TableSample& sample) {
  const Cells& cells = sample.comment.cells;
  const bool is_header = cells.size() == sample.columns.size() && filled_width(cells) == cells.size() &&
                         std::ranges::count(cells, Content::kText, content_of) > 0;
  return is_header ? std::vector<std::string>(cells.begin(), cells.end()) : std::vector<std::string>();
}

// The column that the user chose; or else one of text or ids at the left, or one of text at the right.
std::size_t find_name_column(const TableLayout& layout, std::span<const std::string> names,
                             const std::string& chosen, const std::string& file) {
  if (!chosen.empty()) {
    const Columns columns = select_columns(file, chosen, layout.width(), names, "--name-column");
    if (columns.size() != 1) throw InputError("--name-column {}: give one column", chosen);
    return columns[0];
  }
  const auto first = static_cast<std::size_t>(
      std::ranges::find_if(layout.contents, [](Content content) { return content != Content::kEmpty; }) -
      layout.contents.begin());
  if (layout.contents[first] == Content::kText || (!names.empty() && is_id_name(names[first]))) return first;
  if (layout.contents.back() != Content::kText) refuse_names(file);
  return layout.width() - 1;
}

// Labels at the table's edges and ids are not coordinates. Returns a note of what it left out.
std::string leave_out_labels(TableLayout& layout, std::span<const std::string> names) {
  Columns& columns = layout.coordinates;
  std::string note;
  const auto leave_out = [&](Columns::iterator column, std::string_view content) {
    note += fmt::format("{} column {} ({})", note.empty() ? "; left out" : ",", *column + 1, content);
    columns.erase(column);
  };
  const auto is_unnamed = [&](std::size_t column) { return names.empty() || names[column].empty(); };
  while (columns.size() > 1 && layout.contents[columns[0]] == Content::kEmpty && is_unnamed(columns[0])) {
    leave_out(columns.begin(), "empty");
  }
  if (columns.size() > 1 && layout.contents[columns[0]] == Content::kText) {
    leave_out(columns.begin(), "text");
  } else if (columns.size() > 1 && !names.empty() && is_id_name(names[columns[0]])) {
    leave_out(columns.begin(), "ids");
  }
  if (columns.size() > 1 && layout.contents.back() == Content::kText) leave_out(columns.end() - 1, "text");
  for (const std::size_t column : names.empty() ? Columns() : Columns(columns)) {
    if (columns.size() > 1 && names_ids(names[column])) leave_out(std::ranges::find(columns, column), "ids");
  }
  const auto named = std::ranges::find(columns, layout.name_column.value_or(layout.width()));
  if (columns.size() > 1 && named != columns.end()) leave_out(named, "names");
  return note;
}

std::string format_name(const TableLayout& layout) {
  std::string name = fmt::format("table separated by '{}'", layout.separator);
  if (layout.separator == ',') name = "CSV";
  if (layout.separator == '\t') name = "TSV";
  if (layout.separator == kSpaces) name = "table separated by spaces";
  return name;
}

// A file with no numbers has no rows if it is empty or only a header.
TableLayout layout_without_rows(Source& source, const TableSample& sample) {
  const auto is_decorated = [](std::string_view cell) { return content_of(cell) == Content::kDecorated; };
  if (sample.lines.size() > 1 ||
      (sample.lines.size() == 1 && std::ranges::any_of(sample.lines[0].cells, is_decorated))) {
    const SampleLine& line = sample.lines[std::min<std::size_t>(1, sample.lines.size() - 1)];
    refuse_line(
        source.name(), line.number,
        LineFault(fmt::format("{} holds no plain numbers; to compare lines as strings, use --metric edit",
                              shown(line.text))));
  }
  TableLayout layout;
  layout.description = "table with no rows";
  if (!sample.lines.empty()) {
    source.skip(sample.lines[0].offset + sample.lines[0].text.size());
    layout.first_line = sample.lines[0].number;
  }
  return layout;
}

// Either would be cut up at the wrong places, and the pieces at its ends be taken for labels.
void refuse_other_syntax(const TableSample& sample, const std::string& file) {
  Cells cells;
  for (const SampleLine& line : sample.lines) {
    if (!split_cells(line.text, sample.separator, cells)) refuse_line(file, line.number, open_quote(cells));
    const auto opens_list = [](std::string_view cell) {
      const std::size_t bracket = cell.rfind('[');
      return bracket != std::string_view::npos && parse_number(trimmed(cell.substr(bracket + 1)));
    };
    const std::size_t last = line.text.find_last_not_of(" ,");
    const bool closes = line.text[last] == ']' || line.text[last] == '}';
    if (closes && line.numbers > 0 && std::ranges::any_of(cells, opens_list))
      refuse_line(file, line.number, LineFault(fmt::format("it holds a list in brackets; {}", kListRemedy)));
  }
}

}  // namespace

TableLayout read_table_layout(Source& source, const ReadOptions& options) {
  begin_text(source);
  const TableSample sample = sample_table(source);
  refuse_other_syntax(sample, source.name());
  if (sample.columns.empty()) return layout_without_rows(source, sample);
  const Preamble preamble = PreambleFinder(sample, source.name()).find();

  TableLayout layout;
  layout.separator = sample.separator;
  layout.decimal_mark = sample.decimal_mark;
  layout.has_header = !preamble.names.empty();
  layout.promised_rows = preamble.rows;
  layout.contents = sample.columns;
  layout.contents.resize(std::max(layout.width(), preamble.names.size()), Content::kEmpty);
  const std::vector<std::string> names = layout.has_header ? preamble.names : names_in_comment(sample);
  layout.coordinates = select_columns(source.name(), options.columns, layout.width(), names);
  if (options.names) layout.name_column = find_name_column(layout, names, options.name_column, source.name());
  const std::string left_out = options.columns.empty() ? leave_out_labels(layout, names) : "";
  for (const std::size_t column : layout.has_header ? layout.coordinates : Columns())
    layout.coordinate_names.push_back(names[column]);
  layout.description =
      fmt::format("{}, {}{}{}{}", format_name(layout), describe_columns(layout.coordinates, layout.width()),
                  left_out, preamble.note.empty() ? "" : "; ", preamble.note);
  if (preamble.lines > 0) {
    // The line's end stays, as an empty line of the same number.
    const SampleLine& last = sample.lines[preamble.lines - 1];
    layout.first_line = last.number;
    source.skip(last.offset + last.text.size());
  }
  return layout;
}

}  // namespace rankcover
