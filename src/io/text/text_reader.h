// The reader of every text format: it cuts the file into pieces of whole lines for the threads to parse, and
// finds the number of a faulty line.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "src/core/error.h"
#include "src/io/input/source.h"
#include "src/io/reader.h"

namespace rankcover {

// A fault in the line being parsed, to which TextPieces adds the file and the line number.
struct LineFault : std::runtime_error {
  explicit LineFault(const std::string& what, std::optional<std::size_t> zero_based_column = std::nullopt)
      : std::runtime_error(what), column(zero_based_column) {}

  std::optional<std::size_t> column;
};

[[noreturn]] void refuse_line(const std::string& file, std::uint64_t line, const LineFault& fault);

// A usable number, or a LineFault.
[[nodiscard]] double parse_value(std::string_view word);

[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);
// Skips a byte-order mark, and refuses a file that is not text.
void begin_text(Source& source);
// The next whole lines, unconsumed: about `bytes` of them, but at least one. `line` is the first one's
// number.
[[nodiscard]] std::string_view peek_lines(Source& source, std::size_t bytes, std::uint64_t line);
// Consumes lines on one thread, until the end or until `visit` returns false.
void scan_lines(Source& source, std::uint64_t first_line, const std::function<bool(std::string_view)>& visit);

class TextPieces {
 public:
  // Returns `size` bytes from an offset, using the buffer if they are not in memory.
  using View = std::function<std::string_view(std::uint64_t offset, std::size_t size, Buffer<char>& buffer)>;
  // Text whose offsets run from `begin`, which is on line `first_line`, to `end`.
  struct Text {
    std::string file;
    View view;
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t first_line;
  };

  // The records that start in one of `parts` equal ranges. With a `record_mark`, only a line that starts with
  // that character starts a record.
  TextPieces(Text text, std::size_t part, std::size_t parts, std::optional<char> record_mark);

  [[nodiscard]] std::size_t size() const { return bounds_.size() - 1; }
  // Several threads may each go through a piece.
  void for_each_line(std::size_t piece, const std::function<void(std::string_view)>& visit) const;
  // Parses every piece, on all threads, into ragged rows, and joins them.
  [[nodiscard]] Points collect(Kind kind,
                               const std::function<void(std::size_t piece, Points& rows)>& parse) const;

 private:
  [[nodiscard]] std::uint64_t record_start_from(std::uint64_t offset) const;
  [[noreturn]] void refuse(std::uint64_t offset, const LineFault& fault) const;

  Text text_;
  std::optional<char> record_mark_;
  std::vector<std::uint64_t> bounds_;
  mutable std::vector<Buffer<char>> buffers_;  // One per thread.
};

class TextReader : public Reader {
 public:
  bool splits() const override { return source_.seekable(); }
  Points read_part(std::size_t part, std::size_t parts) override;
  std::optional<Points> next_batch() override;
  Names take_names() override { return std::exchange(names_, {}); }

 protected:
  // The rows start at the source's position, which is on line `first_line`.
  TextReader(Source source, std::uint64_t first_line, std::optional<char> record_mark = std::nullopt);

  [[nodiscard]] const std::string& name() const { return source_.name(); }
  // If names were asked for, it puts each piece's into `names`.
  [[nodiscard]] virtual Points parse(const TextPieces& pieces, std::span<Names> names) const = 0;

 private:
  Points read(const TextPieces& pieces);

  Source source_;
  std::uint64_t start_;
  std::uint64_t first_line_;
  std::uint64_t next_line_;
  Names names_;
  std::optional<char> record_mark_;
};

}  // namespace rankcover
