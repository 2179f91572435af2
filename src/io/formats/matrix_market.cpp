// Matrix Market: a banner, the sizes, then 1-based entries (sparse) or values by column (dense).
#include "src/io/formats/matrix_market.h"

#include <algorithm>
#include <array>
#include <utility>

#include "src/io/file_name.h"
#include "src/io/formats/formats.h"
#include "src/io/input/columns.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr const char* kFormat = "Matrix Market";

bool is_blank_or_comment(std::string_view line) {
  return trimmed(line).empty() || trimmed(line).starts_with('%');
}

std::uint64_t take_count(std::string_view& line, std::string_view what) {
  const std::string_view word = take_word(line).value_or("");
  const auto count = parse_count(word);
  if (!count) throw LineFault(fmt::format("{} is not {}", shown(word), what));
  return *count;
}

std::uint64_t take_index(std::string_view& line, std::string_view axis, std::uint64_t size) {
  const std::uint64_t index = take_count(line, "a row or column number");
  if (index == 0 || index > size) throw LineFault(fmt::format("{} {} is outside 1 to {}", axis, index, size));
  return index - 1;
}

void expect_end(std::string_view line) {
  if (const auto word = take_word(line)) throw LineFault(shown(*word) + " is one value too many");
}

void parse_banner(std::string_view line, MarketHeader& header) {
  const std::string banner = lower_case(line);
  std::string_view rest = banner;
  const auto take_one_of = [&](std::initializer_list<std::string_view> known) {
    const std::string_view word = take_word(rest).value_or("");
    if (std::ranges::count(known, word) != 0) return word;
    throw LineFault(shown(word) +
                    " does not belong in a banner like %%MatrixMarket matrix coordinate real general");
  };
  take_one_of({"%%matrixmarket"});
  take_one_of({"matrix"});
  header.dense = take_one_of({"coordinate", "array"}) == "array";
  header.pattern = take_one_of({"real", "double", "integer", "unsigned-integer", "pattern"}) == "pattern";
  const std::string_view symmetry = take_one_of({"general", "symmetric", "skew-symmetric"});
  if (symmetry != "general") header.mirror = symmetry == "symmetric" ? 1 : -1;
}

void parse_sizes(std::string_view line, MarketHeader& header) {
  auto& [rows, columns] = header.shape;
  rows = take_count(line, "a number of rows");
  columns = take_count(line, "a number of columns");
  if (header.mirror != 0 && rows != columns) throw LineFault("a symmetric matrix must be square");
  if (!header.dense) {
    header.entries = take_count(line, "a number of entries");
  } else if (header.mirror == 0) {
    header.entries = element_count(std::array{rows, columns});
  } else {
    header.entries = element_count(std::array{rows, header.mirror > 0 ? rows + 1 : rows - 1}) / 2;
  }
  expect_end(line);
}

// `take` removes an entry's words from its line.
void scan_entries(Source& source, const MarketHeader& header,
                  const std::function<void(std::string_view&)>& take) {
  std::uint64_t entries = 0;
  scan_lines(source, header.next_line, [&](std::string_view line) {
    if (is_blank_or_comment(line)) return true;
    if (++entries > header.entries)
      throw LineFault(fmt::format("the header promises only {} entries", header.entries));
    take(line);
    expect_end(line);
    return true;
  });
  if (entries < header.entries) {
    throw InputError("{} is cut short: its header promises {} entries, but it holds {}", source.name(),
                     header.entries, entries);
  }
}

class CoordinateReader final : public SparseMatrixReader {
 public:
  CoordinateReader(Source source, const MarketHeader& header)
      : SparseMatrixReader(source.name(), kFormat, header.shape, source.seekable()),
        source_(std::move(source)),
        header_(header) {}

 private:
  void for_each_entry(const Visit& visit) override {
    if (splits()) {
      source_ = Source(source_.name());
      read_market_header(source_);
    }
    scan_entries(source_, header_, [&](std::string_view& line) {
      const std::uint64_t i = take_index(line, "row", shape().rows);
      const std::uint64_t j = take_index(line, "column", shape().columns);
      const double value = header_.pattern ? 1 : parse_value(take_word(line).value_or(""));
      visit(i, j, value);
      if (header_.mirror != 0 && i != j) visit(j, i, header_.mirror * value);
    });
  }

  Source source_;
  MarketHeader header_;
};

Buffer<double> read_array(Source& source, const MarketHeader& header) {
  Buffer<double> stored;
  scan_entries(source, header,
               [&](std::string_view& line) { stored.push_back(parse_value(*take_word(line))); });
  if (header.mirror == 0) return stored;
  const std::size_t size = header.shape.rows;
  Buffer<double> square(size * size, 0.0);
  auto value = stored.begin();
  for (std::size_t column = 0; column < size; ++column) {
    for (std::size_t row = header.mirror > 0 ? column : column + 1; row < size; ++row) {
      square[row * size + column] = header.mirror * *value;
      square[column * size + row] = *value++;
    }
  }
  return square;
}

// The values as column-major float64, parsed only by the rank that asks for them.
Stream array_stream(Source source, const MarketHeader& header) {
  return [source = std::move(source), header, values = std::optional<Buffer<double>>(),
          sent = std::size_t{0}](std::span<char> out) mutable {
    if (!values) values = read_array(source, header);
    const std::span unsent = values_of<char>(std::as_bytes(std::span(*values))).subspan(sent);
    const std::size_t count = std::min(out.size(), unsent.size());
    std::copy_n(unsent.begin(), count, out.begin());
    sent += count;
    return count;
  };
}

bool looks_like_matrix_market(std::string_view head) {
  return lower_case(head).starts_with("%%matrixmarket");
}

std::unique_ptr<Reader> open_matrix_market(Source source, const ReadOptions& options) {
  const MarketHeader header = read_market_header(source);
  const std::string name = source.name();
  if (header.dense) {
    return open_matrix({name, array_stream(std::move(source), header)},
                       {kFormat, kFloat64, header.shape.rows, header.shape.columns, /*column_major=*/true},
                       options);
  }
  refuse_columns(name, options.columns, "sparse rows");
  return std::make_unique<CoordinateReader>(std::move(source), header);
}

}  // namespace

MarketHeader read_market_header(Source& source) {
  begin_text(source);
  MarketHeader header;
  bool sized = false;
  scan_lines(source, 1, [&](std::string_view line) {
    if (header.next_line++ == 1) {
      parse_banner(line, header);
    } else if (!is_blank_or_comment(line)) {
      parse_sizes(line, header);
      sized = true;
    }
    return !sized;
  });
  if (!sized) throw InputError("{} is cut short: it ends before the matrix's sizes", source.name());
  return header;
}

InputFormat mtx_input() {
  return {.extensions = {".mtx"}, .open = open_matrix_market, .recognise = looks_like_matrix_market};
}

}  // namespace rankcover
