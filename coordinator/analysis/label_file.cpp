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
    std::erase_if(entries_, [](const Entry& entry) { return entry.label->first.empty(); });
    if (entries_.empty())
      throw InputError("{} has no labels; give lines of id,label, where an id is a row's number from 0",
                       file);
    GivenLabels given;
    numbers_.erase("");
    for (auto& [name, number] : numbers_) {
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
      const auto column_of = [&](std::string_view name) {
        return static_cast<std::size_t>(std::ranges::find(cells_, name) - cells_.begin());
      };
      if (std::max(column_of("id"), column_of("label")) < cells_.size()) {
        id_column_ = column_of("id");
        label_column_ = column_of("label");
        width_ = filled_width(cells_);
        separator_ = separator;
        return named_ = true;
      }
      if (!comment && cells_.size() >= 2 && content_of(cells_[0]) == Content::kNumber) {
        separator_ = separator;
        return false;
      }
    }
    return comment || content_of(trimmed(line)) != Content::kNumber;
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
    entries_.push_back({*id, numbers_.try_emplace(label).first, record_line_});
  }

  std::uint64_t line_ = 0;
  std::uint64_t record_line_ = 0;
  std::string open_record_;  // So far, if a quoted cell goes on in the next line.
  bool named_ = false;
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
  if (label.find_first_not_of("+-.0123456789") == std::string_view::npos && parse_number(label)) {
    out += label;
  } else {
    spell_cell(label, out);
  }
}

}  // namespace rankcover
