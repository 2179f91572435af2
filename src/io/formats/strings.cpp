// Strings: one a line, or one for each FASTA record.
#include <utility>

#include "src/io/formats/formats.h"
#include "src/io/input/columns.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr char kRecordMark = '>';

void append_characters(std::string_view utf8, std::u32string& characters) {
  if (!decode_utf8(utf8, characters))
    throw LineFault("it is not valid UTF-8; convert the file, for example with iconv");
}

// An empty line is the empty string, so that ids follow line numbers.
class LinesReader final : public TextReader {
 public:
  LinesReader(Source source, bool named) : TextReader(std::move(source), 1), named_(named) {}

  std::string describe() const override { return "text, one string a line"; }

 private:
  Points parse(const TextPieces& pieces, std::span<Names> names) const override {
    return pieces.collect(Kind::kText, [&](std::size_t piece, Points& rows) {
      std::u32string characters;
      pieces.for_each_line(piece, [&](std::string_view line) {
        characters.clear();
        append_characters(line, characters);
        rows.push_back(std::as_bytes(std::span(characters)));
        if (named_) names[piece].push_back(line);
      });
    });
  }

  bool named_;
};

class FastaReader final : public TextReader {
 public:
  FastaReader(Source source, bool named) : TextReader(std::move(source), 1, kRecordMark), named_(named) {}

  std::string describe() const override { return "FASTA, one string a record"; }

 private:
  Points parse(const TextPieces& pieces, std::span<Names> names) const override {
    return pieces.collect(Kind::kText, [&](std::size_t piece, Points& rows) {
      std::optional<std::u32string> sequence;
      const auto end_record = [&] {
        if (sequence) rows.push_back(std::as_bytes(std::span(*sequence)));
      };
      pieces.for_each_line(piece, [&](std::string_view line) {
        if (line.starts_with(kRecordMark)) {
          end_record();
          sequence.emplace();
          line.remove_prefix(1);
          if (named_) names[piece].push_back(take_word(line).value_or(""));
        } else if (!line.starts_with(';')) {
          while (const auto letters = take_word(line)) {
            if (!sequence) throw LineFault("a FASTA sequence needs a line above it that starts with >");
            append_characters(*letters, *sequence);
          }
        }
      });
      end_record();
    });
  }

  bool named_;
};

void begin_strings(Source& source, const ReadOptions& options) {
  refuse_columns(source.name(), options.columns, "strings");
  begin_text(source);
}

bool looks_like_fasta(std::string_view head) {
  return take_word(head, "\r\n").value_or("").starts_with(kRecordMark);
}

std::unique_ptr<Reader> open_fasta(Source source, const ReadOptions& options) {
  begin_strings(source, options);
  return std::make_unique<FastaReader>(std::move(source), options.names);
}

}  // namespace

std::unique_ptr<Reader> open_lines(Source source, const ReadOptions& options) {
  begin_strings(source, options);
  return std::make_unique<LinesReader>(std::move(source), options.names);
}

InputFormat fasta_input() {
  return {.extensions = {".fasta", ".fa", ".faa", ".fna"},
          .open = open_fasta,
          .recognise = looks_like_fasta,
          .holds = Holds::kStrings,
          .names = true};
}

}  // namespace rankcover
