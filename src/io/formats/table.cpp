// Text tables: CSV, TSV and their relatives, among them word2vec and GloVe text.
#include <numeric>
#include <utility>

#include "src/core/parallel.h"
#include "src/io/formats/formats.h"
#include "src/io/input/numbers.h"
#include "src/io/text/row_parser.h"
#include "src/io/text/table_layout.h"
#include "src/io/text/text_reader.h"

namespace rankcover {
namespace {

class TableReader final : public TextReader {
 public:
  TableReader(Source source, TableLayout layout)
      : TextReader(std::move(source), layout.first_line), layout_(std::move(layout)) {}

  std::string describe() const override { return layout_.description; }
  std::vector<std::string> coordinate_names() const override { return layout_.coordinate_names; }
  void check_row_count(std::uint64_t rows) const override {
    if (rows == layout_.promised_rows.value_or(rows)) return;
    throw InputError(
        "{} is {}: its first line promises {} words, but {} follow; if that is meant, delete the line",
        name(), rows < *layout_.promised_rows ? "cut short" : "too long", *layout_.promised_rows, rows);
  }

 private:
  // Counting first lets every thread parse straight into the rows' final place.
  Points parse(const TextPieces& pieces, std::span<Names> names) const override {
    std::vector<std::size_t> first_row(pieces.size() + 1);
    parallel_for(pieces.size(), [&](std::size_t piece) { first_row[piece + 1] = count_rows(pieces, piece); });
    std::partial_sum(first_row.begin(), first_row.end(), first_row.begin());
    return fill_narrowest(Kind::kFloats, layout_.coordinates.size(), first_row.back(), [&](Points& points) {
      parallel_for(pieces.size(), [&](std::size_t piece) {
        RowParser parser(layout_);
        std::size_t row = first_row[piece];
        names[piece] = {};
        pieces.for_each_line(piece, [&](std::string_view line) {
          if (!parser.is_row(line)) return;
          const std::span<const double> values = parser.parse(line);
          if (row == first_row[piece + 1]) throw changed();
          store_rows(values, points, row++);
          if (layout_.name_column) names[piece].push_back(parser.name(line));
        });
        if (row != first_row[piece + 1]) throw changed();
      });
    });
  }

  // Lines too short to be rows get no memory: parsing will refuse them.
  std::size_t count_rows(const TextPieces& pieces, std::size_t piece) const {
    RowParser parser(layout_);
    std::size_t rows = 0;
    pieces.for_each_line(piece, [&](std::string_view line) {
      rows += line.size() >= layout_.width() && parser.is_row(line) ? 1 : 0;
    });
    return rows;
  }

  InputError changed() const { return InputError("{} changed while it was being read", name()); }

  TableLayout layout_;
};

std::unique_ptr<Reader> open_text(Source source, const ReadOptions& options) {
  if (options.strings) return open_lines(std::move(source), options);
  TableLayout layout = read_table_layout(source, options);
  return std::make_unique<TableReader>(std::move(source), std::move(layout));
}

}  // namespace

InputFormat text_input() {
  return {.extensions = {".csv", ".tsv"},
          .open = open_text,
          .holds = Holds::kEither,
          .by_lines = true,
          .names = true,
          .name_column = true};
}

}  // namespace rankcover
