#include "src/io/input/matrix_reader.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/io/input/columns.h"
#include "src/io/input/parts.h"

namespace rankcover {
namespace {

// Copies the bytes at an offset from the first value.
using Fetch = std::function<void(std::uint64_t offset, std::span<char> out)>;

class MatrixReader final : public Reader {
 public:
  MatrixReader(Source source, MatrixLayout layout, const ReadOptions& options)
      : source_(std::move(source)),
        layout_(std::move(layout)),
        columns_(select_columns(source_.name(), options.columns, layout_.columns)),
        prefer_bytes_(options.prefer_bytes),
        start_(source_.position()),
        prefix_bytes_(layout_.rows ? 0 : sizeof(std::int32_t)),
        row_bytes_(prefix_bytes_ + layout_.columns * layout_.type.bytes) {
    if (source_.seekable()) rows_ = checked_rows(source_.size() - start_);
  }

  std::string describe() const override {
    return fmt::format("{}, {}, {}", layout_.format, layout_.type.name(),
                       describe_columns(columns_, layout_.columns));
  }

  bool splits() const override { return source_.seekable(); }

  Points read_part(std::size_t part, std::size_t parts) override {
    const std::uint64_t first = part_start(*rows_, part, parts);
    return read_stored(first, part_start(*rows_, part + 1, parts) - first);
  }

  std::optional<Points> next_batch() override {
    // No row of a column-major stream is whole until its end.
    if (!rows_ && layout_.column_major) {
      whole_ = source_.read_rest();
      rows_ = checked_rows(whole_.size());
    }
    const std::size_t most = std::max<std::size_t>(1, kBatchBytes / row_bytes_);
    Points batch = rows_ ? read_stored(next_row_, std::min<std::uint64_t>(most, *rows_ - next_row_))
                         : read_streamed(most);
    next_row_ += batch.size();
    if (batch.size() == 0) return std::nullopt;
    return batch;
  }

 private:
  std::uint64_t checked_rows(std::uint64_t bytes) const {
    const std::uint64_t rows = bytes / row_bytes_;
    if (!layout_.rows && bytes % row_bytes_ != 0) {
      throw InputError("{} is cut short, or its rows differ in length: it ends inside row {} of {} {} values",
                       source_.name(), rows + 1, layout_.columns, layout_.type.name());
    }
    if (layout_.rows && (rows != *layout_.rows || bytes % row_bytes_ != 0)) {
      throw InputError("{} is {}: its header promises {} rows of {} {} values, but {} bytes follow it",
                       source_.name(), rows < *layout_.rows ? "cut short" : "too long", *layout_.rows,
                       layout_.columns, layout_.type.name(), bytes);
    }
    return rows;
  }

  Points read_stored(std::uint64_t first, std::size_t count) const {
    return read_rows(first, count, [&](std::uint64_t offset, std::span<char> out) {
      if (source_.seekable()) return source_.read_at(start_ + offset, out);
      std::copy_n(whole_.data() + offset, out.size(), out.data());
    });
  }

  Points read_streamed(std::size_t most) {
    const std::uint64_t earlier = next_row_ * row_bytes_;
    const std::string_view bytes = source_.peek(most * row_bytes_);
    if (bytes.size() < most * row_bytes_) checked_rows(earlier + bytes.size());
    source_.skip(bytes.size());
    return read_rows(next_row_, bytes.size() / row_bytes_, [&](std::uint64_t offset, std::span<char> out) {
      bytes.copy(out.data(), out.size(), offset - earlier);
    });
  }

  Points read_rows(std::uint64_t first, std::size_t count, const Fetch& fetch) const {
    const Kind kind = layout_.type.bytes == 1 && layout_.type.family != 'i' ? Kind::kBytes : Kind::kFloats;
    const bool verbatim =
        layout_.type == type_of(kind) && !layout_.column_major && are_all_columns(columns_, layout_.columns);
    // A piece of a column-major file takes one read per column, so it needs many rows.
    const std::size_t grain =
        std::max<std::size_t>(1, (layout_.column_major ? kBatchBytes : kPieceBytes) / row_bytes_);
    std::vector<Scratch> scratch(thread_count());
    return fill_narrowest(prefer_bytes_ ? Kind::kBytes : kind, columns_.size(), count, [&](Points& points) {
      parallel_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
        const Piece piece{fetch, first + begin, end - begin, scratch[thread_number()]};
        if (verbatim && points.kind() == kind) return copy(piece, points, begin);
        if (verbatim && prefix_bytes_ == 0) {
          // Values that are not finite are not bytes either, so the retry as float32 reports them.
          const auto* floats = reinterpret_cast<const float*>(fetch_rows(piece));
          return store_rows(std::span(floats, piece.rows * layout_.columns), points, begin);
        }
        const std::span<const double> values =
            layout_.column_major ? decode_columns(piece) : decode_rows(piece);
        check(values, piece);
        store_rows(values, points, begin);
      });
    });
  }

  struct Scratch {
    Buffer<char> bytes;
    Buffer<double> line;
    Buffer<double> values;
  };
  struct Piece {
    const Fetch& fetch;
    std::uint64_t first;
    std::size_t rows;
    Scratch& scratch;
  };

  void copy(const Piece& piece, Points& points, std::size_t first_row) const {
    const std::size_t bytes = row_bytes_ - prefix_bytes_;
    const std::span<char> out = points.values<char>().subspan(first_row * bytes, piece.rows * bytes);
    if (prefix_bytes_ == 0) {
      piece.fetch(piece.first * row_bytes_, out);
    } else {
      const char* values = fetch_rows(piece);
      for (std::size_t row = 0; row < piece.rows; ++row)
        std::copy_n(values + row * row_bytes_, bytes, &out[row * bytes]);
    }
    if (points.kind() == Kind::kFloats) check(values_of<float>(std::as_bytes(out)), piece);
  }

  // Returns the first value, after checking the length that precedes each row.
  const char* fetch_rows(const Piece& piece) const {
    Buffer<char>& bytes = piece.scratch.bytes;
    bytes.resize(piece.rows * row_bytes_);
    piece.fetch(piece.first * row_bytes_, bytes);
    for (std::size_t row = 0; prefix_bytes_ != 0 && row < piece.rows; ++row) {
      const auto length = load<std::uint32_t>(&bytes[row * row_bytes_]);
      if (length != layout_.columns) {
        throw InputError("{}, row {}: it has {} values, but the first row has {}", source_.name(),
                         piece.first + row + 1, length, layout_.columns);
      }
    }
    return bytes.data() + prefix_bytes_;
  }

  std::span<const double> decode_rows(const Piece& piece) const {
    auto& [bytes, line, values] = piece.scratch;
    const char* stored = fetch_rows(piece);
    line.resize(layout_.columns);
    values.resize(piece.rows * columns_.size());
    double* out = values.data();
    for (std::size_t row = 0; row < piece.rows; ++row) {
      decode_numbers(layout_.type, stored + row * row_bytes_, line);
      for (const std::size_t column : columns_) *out++ = line[column];
    }
    return values;
  }

  std::span<const double> decode_columns(const Piece& piece) const {
    auto& [bytes, line, values] = piece.scratch;
    bytes.resize(piece.rows * layout_.type.bytes);
    line.resize(piece.rows);
    values.resize(piece.rows * columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      piece.fetch((columns_[i] * *rows_ + piece.first) * layout_.type.bytes, bytes);
      decode_numbers(layout_.type, bytes.data(), line);
      for (std::size_t row = 0; row < piece.rows; ++row) values[row * columns_.size() + i] = line[row];
    }
    return values;
  }

  template <class T>
  void check(std::span<const T> values, const Piece& piece) const {
    if (const auto at = find_unusable(values)) {
      throw InputError("{}, row {}, column {}: {}", source_.name(), piece.first + *at / columns_.size() + 1,
                       columns_[*at % columns_.size()] + 1, why_unusable(values[*at], layout_.type));
    }
  }

  Source source_;
  MatrixLayout layout_;
  Columns columns_;
  bool prefer_bytes_;
  std::uint64_t start_;
  std::size_t prefix_bytes_;
  std::size_t row_bytes_;
  std::optional<std::uint64_t> rows_;  // Known once any row can be fetched.
  Buffer<char> whole_;
  std::uint64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_matrix(Source source, MatrixLayout layout, const ReadOptions& options) {
  return std::make_unique<MatrixReader>(std::move(source), std::move(layout), options);
}

std::uint64_t element_count(std::span<const std::uint64_t> sizes) {
  std::uint64_t count = 1;
  for (const std::uint64_t size : sizes) {
    if (__builtin_mul_overflow(count, size, &count)) return std::numeric_limits<std::uint64_t>::max();
  }
  return count;
}

std::string_view take_header(Source& source, std::size_t bytes) {
  const std::string_view header = source.peek(bytes);
  if (header.size() < bytes) throw InputError("{} is cut short: it ends inside its header", source.name());
  source.skip(bytes);
  return header;
}

}  // namespace rankcover
