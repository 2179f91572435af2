#include "src/io/text/text_reader.h"

#include <algorithm>
#include <utility>

#include "src/core/parallel.h"
#include "src/io/input/numbers.h"
#include "src/io/input/parts.h"
#include "src/io/text/lines.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr std::size_t kWindowBytes = 4096;

LineFault too_long() {
  return LineFault(fmt::format("the line or record is longer than the limit of {} MiB", kLongestLine >> 20));
}

bool starts_record(char before, char at, std::optional<char> mark) {
  return starts_line(before, at) && at == mark.value_or(at);
}

std::string_view peek_whole(Source& source, std::size_t bytes, std::uint64_t line, std::optional<char> mark) {
  for (;; bytes *= 2) {
    const std::string_view text = source.peek(bytes);
    if (text.size() < bytes) return text;
    for (std::size_t at = text.size() - 1; at > 0; --at) {
      if (starts_record(text[at - 1], text[at], mark)) return text.substr(0, at);
    }
    if (bytes > kLongestLine) refuse_line(source.name(), line, too_long());
  }
}

}  // namespace

void refuse_line(const std::string& file, std::uint64_t line, const LineFault& fault) {
  if (fault.column)
    throw InputError("{}, line {}, column {}: {}", file, line, *fault.column + 1, fault.what());
  throw InputError("{}, line {}: {}", file, line, fault.what());
}

double parse_value(std::string_view word) {
  const std::optional<double> value = parse_number(word);
  if (!value) throw LineFault(shown(word) + " is not a number");
  if (!is_usable(*value)) throw LineFault(why_unusable(*value));
  return *value;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

void begin_text(Source& source) {
  const std::string_view head = source.peek(kWindowBytes);
  if (head.find('\0') != std::string_view::npos) {
    throw InputError(
        "{} is neither UTF-8 text nor a known binary format; save UTF-16 text as UTF-8, convert Parquet or a "
        "pickle to .npy, or give the file its extension (.fbin, .u8bin, .i8bin, .fvecs, .bvecs, .gz, .xz, "
        ".zst)",
        source.name());
  }
  source.skip(head.size() - without_byte_order_mark(head).size());
}

std::string_view peek_lines(Source& source, std::size_t bytes, std::uint64_t line) {
  return peek_whole(source, bytes, line, std::nullopt);
}

void scan_lines(Source& source, std::uint64_t first_line,
                const std::function<bool(std::string_view)>& visit) {
  std::uint64_t number = first_line;
  try {
    for (bool more = true; more;) {
      Lines lines(peek_lines(source, kPieceBytes, number));
      for (std::optional<std::string_view> line; more && (line = lines.next()); ++number) more = visit(*line);
      more = more && lines.offset() > 0;
      source.skip(lines.offset());
    }
  } catch (const LineFault& fault) {
    refuse_line(source.name(), number, fault);
  }
}

TextPieces::TextPieces(Text text, std::size_t part, std::size_t parts, std::optional<char> record_mark)
    : text_(std::move(text)), record_mark_(record_mark), buffers_(thread_count()) {
  const auto start_of = [&](std::size_t i) {
    return record_start_from(text_.begin + part_start(text_.end - text_.begin, i, parts));
  };
  bounds_.push_back(start_of(part));
  const std::uint64_t end = start_of(part + 1);
  while (bounds_.back() < end)
    bounds_.push_back(record_start_from(std::min(end, bounds_.back() + kPieceBytes)));
}

std::uint64_t TextPieces::record_start_from(std::uint64_t offset) const {
  if (offset == text_.begin) return offset;
  for (std::uint64_t from = offset; from < text_.end; from += kWindowBytes) {
    if (from - offset > kLongestLine) refuse(offset, too_long());
    const std::string_view window =
        text_.view(from - 1, std::min(kWindowBytes, text_.end - from) + 1, buffers_[0]);
    for (std::size_t at = 1; at < window.size(); ++at) {
      if (starts_record(window[at - 1], window[at], record_mark_)) return from + at - 1;
    }
  }
  return text_.end;
}

void TextPieces::for_each_line(std::size_t piece, const std::function<void(std::string_view)>& visit) const {
  const std::string_view text =
      text_.view(bounds_[piece], bounds_[piece + 1] - bounds_[piece], buffers_[thread_number()]);
  Lines lines(text);
  while (const auto line = lines.next()) {
    try {
      if (line->size() > kLongestLine) throw too_long();
      visit(*line);
    } catch (const LineFault& fault) {
      refuse(bounds_[piece] + static_cast<std::uint64_t>(line->data() - text.data()), fault);
    }
  }
}

Points TextPieces::collect(Kind kind, const std::function<void(std::size_t, Points&)>& parse) const {
  // Rounds keep the rows that wait to be joined few.
  const std::size_t round = 16 * thread_count();
  Points all(kind, 0);
  for (std::size_t first = 0; first < size(); first += round) {
    std::vector<Points> parsed(std::min(round, size() - first), Points(kind, 0));
    parallel_for(parsed.size(), [&](std::size_t i) { parse(first + i, parsed[i]); });
    for (const Points& rows : parsed) all.append(rows);
  }
  return all;
}

// Only a fault pays for counting the lines before it.
void TextPieces::refuse(std::uint64_t offset, const LineFault& fault) const {
  Buffer<char> buffer;
  std::uint64_t line = text_.first_line;
  for (std::uint64_t from = text_.begin; from < offset; from += kPieceBytes) {
    line += count_line_starts(text_.view(from, std::min(kPieceBytes, offset - from) + 1, buffer));
  }
  refuse_line(text_.file, line, fault);
}

TextReader::TextReader(Source source, std::uint64_t first_line, std::optional<char> record_mark)
    : source_(std::move(source)),
      start_(source_.position()),
      first_line_(first_line),
      next_line_(first_line),
      record_mark_(record_mark) {}

Points TextReader::read(const TextPieces& pieces) {
  std::vector<Names> names(pieces.size());
  Points points = parse(pieces, names);
  names_ = {};
  for (const Names& piece : names) names_.append(piece);
  return points;
}

Points TextReader::read_part(std::size_t part, std::size_t parts) {
  const auto view = [&](std::uint64_t offset, std::size_t size, Buffer<char>& buffer) {
    buffer.resize(size);
    source_.read_at(offset, buffer);
    return std::string_view(buffer.data(), size);
  };
  return read(
      TextPieces({source_.name(), view, start_, source_.size(), first_line_}, part, parts, record_mark_));
}

std::optional<Points> TextReader::next_batch() {
  while (true) {
    const std::string_view text = peek_whole(source_, kBatchBytes, next_line_, record_mark_);
    if (text.empty() && source_.goes_by_lines() && source_.await_line()) continue;
    if (text.empty()) return std::nullopt;
    const auto view = [&](std::uint64_t offset, std::size_t size, Buffer<char>& /*buffer*/) {
      return text.substr(offset, size);
    };
    Points batch = read(TextPieces({source_.name(), view, 0, text.size(), next_line_}, 0, 1, record_mark_));
    next_line_ += count_line_starts(text) + 1;
    source_.skip(text.size());
    if (batch.size() > 0) return batch;
  }
}

}  // namespace rankcover
