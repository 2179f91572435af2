// LIBSVM and svmlight: a label, then index:value pairs. Indices are kept as written, because no part can know
// whether the file counts from 0 or 1, and an unused column changes no distance.
#include <algorithm>
#include <utility>

#include "src/io/formats/formats.h"
#include "src/io/input/columns.h"
#include "src/io/input/sparse_matrix_reader.h"
#include "src/io/text/lines.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

// The line after its label and query id, without a comment. Nothing if the line is not a row.
std::optional<std::string_view> pairs_of(std::string_view line) {
  line = line.substr(0, line.find('#'));
  std::string_view rest = line;
  const auto label = take_word(rest);
  if (!label) return std::nullopt;
  if (label->find(':') == std::string_view::npos) line = rest;
  if (trimmed(line).starts_with("qid:")) take_word(line);
  return line;
}

bool is_pair(std::string_view word) {
  const std::size_t colon = word.find(':');
  return colon != std::string_view::npos && parse_count(word.substr(0, colon));
}

SparseEntry parse_pair(std::string_view word) {
  const std::size_t colon = word.find(':');
  const auto index = parse_count(word.substr(0, colon));
  if (!index || colon == std::string_view::npos)
    throw LineFault(shown(word) + " is not of the form index:value");
  if (*index >= kMostSparseColumns) {
    throw LineFault(fmt::format("index {} is above the limit of {}", *index, kMostSparseColumns - 1));
  }
  return {*index, parse_value(word.substr(colon + 1))};
}

class LibsvmReader final : public TextReader {
 public:
  explicit LibsvmReader(Source source) : TextReader(std::move(source), 1) {}

  std::string describe() const override { return "LIBSVM, sparse; left out the labels"; }

 private:
  Points parse(const TextPieces& pieces, std::span<Names> /*names*/) const override {
    return pieces.collect(Kind::kSparse, [&](std::size_t piece, Points& rows) {
      Buffer<SparseEntry> row;
      pieces.for_each_line(piece, [&](std::string_view line) {
        std::optional<std::string_view> pairs = pairs_of(line);
        if (!pairs) return;
        row.clear();
        while (const auto word = take_word(*pairs)) row.push_back(parse_pair(*word));
        std::ranges::sort(row, {}, &SparseEntry::column);
        const auto repeat = std::ranges::adjacent_find(row, {}, &SparseEntry::column);
        if (repeat != row.end())
          throw LineFault(fmt::format("index {} occurs twice; keep one", repeat->column));
        if (!row.empty() && row.back().column >= rows.columns())
          rows.widen(Kind::kSparse, row.back().column + 1);
        std::erase_if(row, [](const SparseEntry& entry) { return entry.value == 0; });
        rows.push_back(std::as_bytes(std::span(row)));
      });
    });
  }
};

// The first row with anything after its label decides.
bool looks_like_libsvm(std::string_view head) {
  Lines lines(head);
  while (const auto line = lines.next()) {
    std::string_view pairs = pairs_of(*line).value_or("");
    // A table's row may have a time of day there, but its other cells are no pairs.
    const auto first = take_word(pairs);
    const auto second = take_word(pairs);
    if (first)
      return is_pair(*first) && parse_number(first->substr(first->find(':') + 1)) &&
             is_pair(second.value_or(*first));
  }
  return false;
}

std::unique_ptr<Reader> open_libsvm(Source source, const ReadOptions& options) {
  refuse_columns(source.name(), options.columns, "sparse rows");
  begin_text(source);
  // A table under this name would pass for labels of empty rows.
  const std::string_view head = source.peek(kPieceBytes);
  if (!head.empty() && head.find(':') == std::string_view::npos) {
    throw InputError("{} has no index:value pairs; if it is a table, name it .csv", source.name());
  }
  return std::make_unique<LibsvmReader>(std::move(source));
}

}  // namespace

InputFormat libsvm_input() {
  return {.extensions = {".svm", ".libsvm", ".svmlight"},
          .open = open_libsvm,
          .recognise = looks_like_libsvm,
          .by_lines = true};
}

}  // namespace rankcover
