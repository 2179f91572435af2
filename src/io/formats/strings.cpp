// Strings: one a line, or one for each FASTA record.
#include <cwchar>
#include <locale>
#include <utility>

#include "src/io/formats/formats.h"
#include "src/io/input/columns.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr char kRecordMark = '>';

void append_characters(std::string_view utf8, std::u32string& characters) {
  static const auto& decoder =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::size_t start = characters.size();
  characters.resize(start + utf8.size());
  const auto* bytes = reinterpret_cast<const char8_t*>(utf8.data());
  const char8_t* read = bytes;
  char32_t* written = nullptr;
  std::mbstate_t state{};
  decoder.in(state, bytes, bytes + utf8.size(), read, characters.data() + start,
             characters.data() + characters.size(), written);
  if (read != bytes + utf8.size())
    throw LineFault("it is not valid UTF-8; convert the file, for example with iconv");
  characters.resize(static_cast<std::size_t>(written - characters.data()));
}

// An empty line is the empty string, so that ids follow line numbers.
class LinesReader final : public TextReader {
 public:
  explicit LinesReader(Source source) : TextReader(std::move(source), 1) {}

  std::string describe() const override { return "text, one string a line"; }

 private:
  Points parse(const TextPieces& pieces) const override {
    return pieces.collect(Kind::kText, [&](std::size_t piece, Points& rows) {
      std::u32string characters;
      pieces.for_each_line(piece, [&](std::string_view line) {
        characters.clear();
        append_characters(line, characters);
        rows.push_back(std::as_bytes(std::span(characters)));
      });
    });
  }
};

class FastaReader final : public TextReader {
 public:
  explicit FastaReader(Source source) : TextReader(std::move(source), 1, kRecordMark) {}

  std::string describe() const override { return "FASTA, one string a record"; }

 private:
  Points parse(const TextPieces& pieces) const override {
    return pieces.collect(Kind::kText, [&](std::size_t piece, Points& rows) {
      std::optional<std::u32string> sequence;
      const auto end_record = [&] {
        if (sequence) rows.push_back(std::as_bytes(std::span(*sequence)));
      };
      pieces.for_each_line(piece, [&](std::string_view line) {
        if (line.starts_with(kRecordMark)) {
          end_record();
          sequence.emplace();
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
};

void begin_strings(Source& source, const ReadOptions& options) {
  refuse_columns(source.name(), options.columns, "strings");
  begin_text(source);
}

}  // namespace

bool looks_like_fasta(std::string_view head) {
  return take_word(head, "\r\n").value_or("").starts_with(kRecordMark);
}

std::unique_ptr<Reader> open_fasta(Source source, const ReadOptions& options) {
  begin_strings(source, options);
  return std::make_unique<FastaReader>(std::move(source));
}

std::unique_ptr<Reader> open_lines(Source source, const ReadOptions& options) {
  begin_strings(source, options);
  return std::make_unique<LinesReader>(std::move(source));
}

}  // namespace rankcover
