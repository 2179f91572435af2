#include "coordinator/analysis/label_file.h"

#include <cmath>
#include <map>

#include "src/io/file_name.h"
#include "src/io/text/cells.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

// Spreadsheets and data frames may have made 3 into 3.0.
std::optional<Id> parse_row_id(std::string_view cell) {
  if (const std::optional<std::uint64_t> id = parse_count(cell)) return id;
  const std::optional<double> number = could_be_thousands(cell) ? std::nullopt : parse_number(cell);
  if (!number || !(*number >= 0 && *number < 0x1p53) || *number != std::floor(*number)) return std::nullopt;
  return static_cast<Id>(*number);
}

// The first column with one of these names, or the number of columns.
std::size_t column_named(const Cells& cells, std::initializer_list<std::string_view> names) {
  return static_cast<std::size_t>(std::ranges::find_first_of(cells, names) - cells.begin());
}

class LabelParser {
 public:
  void take(std::string_view line) {
    ++line_;
    if (!open_record_.empty()) {
      (open_record_ += '\n') += line;
      // Splitting the record again for every line would take quadratic time.
      if (line.find('"') != std::string_view::npos) take_record(std::exchange(open_record_, {}));
    } else if (!is_empty_row(line)) {
      record_line_ = line_;
      if (entries_.empty() && take_heading(line)) return;
      if (id_column_ != 0 || !is_comment(line)) take_record(line);
    }
  }

  GivenLabels finish(const std::string& file) {
    if (!open_record_.empty()) refuse_line(file, record_line_, LineFault("a quote opens and never closes"));
    // R quotes its text and not its gaps. Among bare words, NA is a word like any other.
    std::erase_if(entries_, [&](const Entry& entry) {
      return entry.label->first.empty() || (entry.gap && !bare_words_);
    });
    if (entries_.empty())
      throw InputError("{} has no labels; give lines of id,label, where an id is a row's number from 0",
                       file);
    GivenLabels given;
    for (const Entry& entry : entries_) entry.label->second = 1;
    for (auto& [name, number] : numbers_) {
      if (number == 0) continue;
      number = static_cast<Label>(given.names.size());
      given.names.push_back(name);
    }
    std::ranges::stable_sort(entries_, {}, &Entry::id);
    for (const Entry& entry : entries_) {
      if (given.ids.empty() || given.ids.back() != entry.id) {
        given.ids.push_back(entry.id);
        given.labels.push_back(entry.label->second);
        given.last_line = entry.line;
      } else if (given.labels.back() != entry.label->second) {
        refuse_line(
            file, entry.line,
            LineFault(fmt::format("id {} is {} here, but {} on line {}", entry.id, shown(entry.label->first),
                                  shown(given.names[given.labels.back()]), given.last_line)));
      }
    }
    return given;
  }

 private:
  struct Entry {
    Id id;
    std::map<std::string, Label>::iterator label;
    std::uint64_t line;
    bool gap;  // An unquoted NA or NaN.
  };

  // Whether the line is a header or a title. A label may hold any separator, but what follows an id is the
  // true one.
  bool take_heading(std::string_view line) {
    if (named_) return false;
    const bool comment = is_comment(line);
    if (comment) line = trimmed(line).substr(1);
    const std::string lower = lower_case(line);
    for (const char separator : {',', ';', '|', '\t', kSpaces}) {
      split_cells(lower, separator, cells_);
      if (cells_.size() < 2) continue;
      separator_ = separator;
      if (content_of(cells_[0]) == Content::kNumber) {
        if (comment) return true;
        check_title();
        return false;
      }
      if (take_header(/*by_one_name=*/!comment && separator != kSpaces)) return named_ = true;
    }
    separator_ = ',';
    if (comment) return true;
    if (content_of(trimmed(line)) == Content::kNumber) return false;
    titles_.emplace_back(line, line_);
    return true;
  }

  // Of two columns, either's name places both.
  bool take_header(bool by_one_name) {
    const std::size_t width = filled_width(cells_);
    std::size_t id = column_named(cells_, {"id"});
    std::size_t label = column_named(cells_, {"label"});
    if (id >= width) id = column_named(cells_, {"row", "index", "row_id"});
    if (label >= width) label = column_named(cells_, {"class", "category", "target"});
    if (by_one_name && width == 2 && id < width && label >= width) label = 1 - id;
    if (by_one_name && width == 2 && label < width && id >= width) id = 1 - label;
    if (std::max(id, label) >= width) return false;
    id_column_ = id;
    label_column_ = label;
    width_ = width;
    return true;
  }

  // Without a header, a line above the first id that has columns too may be a row with a bad id.
  void check_title() {
    for (const auto& [title, line] : titles_) {
      split_cells(title, separator_, cells_);
      if (filled_width(cells_) < 2) continue;
      throw LineFault(
          fmt::format("it is the first with an id, but line {} starts with {}; give a row's number "
                      "from 0 there, or make it the header id,label",
                      line, shown(cells_[0])));
    }
  }

  void take_record(std::string_view record) {
    if (!split_cells(record, separator_, cells_)) {
      open_record_ = record;
      return;
    }
    if (filled_width(cells_) > width_) {
      throw LineFault(
          fmt::format("it has {} columns, not {}; quote a label that holds the separator, or name the "
                      "columns id and label "
                      "in a header",
                      filled_width(cells_), width_));
    }
    if (cells_.size() <= std::max(id_column_, label_column_))
      throw LineFault(shown(record) + " is not an id and a label");
    const std::optional<Id> id = parse_row_id(cells_[id_column_]);
    if (!id) throw LineFault(shown(cells_[id_column_]) + " is not an id, a row's number from 0", id_column_);
    std::string label;
    for (std::string_view rest = cells_[label_column_]; !rest.empty();) {
      label += rest.front();
      rest.remove_prefix(rest.starts_with("\"\"") ? 2 : 1);
    }
    const char* start = cells_[label_column_].data();
    const bool quoted = !label.empty() && start > record.data() && start[-1] == '"';
    const bool gap = !quoted && (label == "NA" || lower_case(label) == "nan");
    bare_words_ |= !quoted && !gap && content_of(label) > Content::kNumber;
    entries_.push_back({*id, numbers_.try_emplace(label).first, record_line_, gap});
  }

  std::uint64_t line_ = 0;
  std::uint64_t record_line_ = 0;
  std::string open_record_;  // So far, if a quoted cell goes on in the next line.
  std::vector<std::pair<std::string, std::uint64_t>> titles_;
  bool named_ = false;
  bool bare_words_ = false;  // Whether any label but a gap is neither quoted nor a number.
  char separator_ = ',';
  std::size_t id_column_ = 0;
  std::size_t label_column_ = 1;
  std::size_t width_ = 2;
  Cells cells_;
  std::map<std::string, Label> numbers_;
  std::vector<Entry> entries_;
};

}  // namespace

GivenLabels read_labels(const std::filesystem::path& path) {
  Source source(path == "-" ? "/dev/stdin" : path);
  begin_text(source);
  LabelParser parser;
  scan_lines(source, 1, [&](std::string_view line) {
    parser.take(line);
    return true;
  });
  return parser.finish(source.name());
}

// Classes such as -1 and +1 are common, and a plain number is no formula.
void spell_label(std::string_view label, std::string& out) {
  if (label.find_first_not_of("+-.0123456789eE") == std::string_view::npos && parse_number(label)) {
    out += label;
  } else {
    spell_cell(label, out);
  }
}

}  // namespace rankcover
