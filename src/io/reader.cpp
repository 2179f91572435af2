// The registry of input formats.
#include "src/io/reader.h"

#include <fmt/ranges.h>

#include <stdexcept>
#include <utility>

#include "src/core/error.h"
#include "src/core/registry.h"
#include "src/io/file_name.h"
#include "src/io/formats/formats.h"
#include "src/io/input/compression.h"
#include "src/io/text/cells.h"
#include "src/io/text/lines.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {

// Plain text comes first, and takes what no other format claims.
RANKCOVER_REGISTRY(InputFormat, input_formats, text_input, npy_input, npz_input, idx_input, fbin_input,
                   u8bin_input, i8bin_input, ibin_input, fvecs_input, bvecs_input, ivecs_input, mtx_input,
                   fasta_input, libsvm_input, hdf5_input)

namespace {

constexpr std::size_t kHeadBytes = 4096;

std::string input_extensions_where(const std::function<bool(const InputFormat&)>& wanted) {
  std::vector<std::string_view> all;
  for (const InputFormat& format : input_formats()) {
    if (wanted(format)) all.insert(all.end(), format.extensions.begin(), format.extensions.end());
  }
  return fmt::format("{}", fmt::join(all, ", "));
}

// The name decides; failing that, the content, among the formats that suit the metric.
const InputFormat& format_of(Source& source, Holds wanted) {
  for (const InputFormat& format : input_formats()) {
    for (const std::string_view extension : format.extensions) {
      if (has_extension(without_compression(source.name()), extension)) return format;
    }
  }
  const std::string_view head = without_byte_order_mark(source.peek(kHeadBytes));
  for (const InputFormat& format : input_formats()) {
    if (format.holds == wanted && format.recognise != nullptr && format.recognise(head)) return format;
  }
  return input_formats().front();
}

// Above a table's first row there may be comments, a title and a header.
void await_first_row(Source& source, bool strings) {
  constexpr std::size_t kLongestPreamble = std::size_t{64} << 10;
  while (source.await_line() && !strings) {
    const std::string_view text = source.peek(kLongestPreamble);
    if (text.size() == kLongestPreamble) return;
    Lines lines(text);
    while (auto line = lines.next()) {
      if (is_comment(*line)) continue;
      while (const auto word = take_word(*line, " \t,;|:\"")) {
        if (parse_number(*word)) return;
      }
    }
  }
}

std::unique_ptr<Reader> open_now(const std::filesystem::path& path, const ReadOptions& options) {
  Source source(path);
  if (options.live && !source.seekable()) await_first_row(source, options.strings);
  const InputFormat& format = format_of(source, options.strings ? Holds::kStrings : Holds::kNumbers);
  if (!format.by_lines) source.stop_going_by_lines();
  if (format.holds == Holds::kStrings && !options.strings) {
    throw InputError("{} holds strings; compare them with --metric edit", source.name());
  }
  if (format.holds == Holds::kNumbers && options.strings) {
    throw InputError("{} holds numbers, but the metric compares strings: give text or FASTA", source.name());
  }
  if (!options.dataset.empty() && !format.dataset) {
    throw InputError("--dataset is for files of several arrays ({}), but {} is none of these",
                     input_extensions_where(&InputFormat::dataset), source.name());
  }
  if (!options.name_column.empty() && (!format.name_column || options.strings))
    throw InputError("--name-column is for tables, but {} is not read as one", source.name());
  if (options.names && !format.names) refuse_names(source.name());
  return format.open(std::move(source), options);
}

// Leaves a pipe untouched until it is read, so that ranks which only ask splits() take none of its bytes.
class PipeReader final : public Reader {
 public:
  PipeReader(std::filesystem::path path, ReadOptions options)
      : path_(std::move(path)), options_(std::move(options)) {}

  std::string describe() const override { return opened().describe(); }
  bool splits() const override { return false; }
  Points read_part(std::size_t /*part*/, std::size_t /*parts*/) override {
    throw std::logic_error("a pipe has no parts");
  }
  std::optional<Points> next_batch() override { return opened().next_batch(); }
  void check_row_count(std::uint64_t rows) const override { opened().check_row_count(rows); }
  Names take_names() override { return opened().take_names(); }
  std::vector<std::string> coordinate_names() const override { return opened().coordinate_names(); }

 private:
  Reader& opened() const {
    if (!reader_) reader_ = open_now(path_, options_);
    return *reader_;
  }

  std::filesystem::path path_;
  ReadOptions options_;
  mutable std::unique_ptr<Reader> reader_;
};

}  // namespace

void refuse_names(const std::string& file) {
  throw InputError("{} has no row names; give them with --names-file, or a table's column with --name-column",
                   file);
}

void refuse_dataset(const std::string& file, const std::string& wanted,
                    std::span<const std::string> present) {
  constexpr std::size_t kMostListed = 12;
  if (present.empty()) throw InputError("{} holds no array of numbers", file);
  std::string list;
  for (const std::string& name : present.first(std::min(kMostListed, present.size())))
    list += (list.empty() ? "" : ", ") + shown(name);
  throw InputError("{} has {}; choose with --dataset among {}{}", file,
                   wanted.empty() ? fmt::format("{} arrays", present.size()) : "no matrix " + shown(wanted),
                   list, present.size() > kMostListed ? ", ..." : "");
}

std::string input_extensions() {
  return input_extensions_where([](const InputFormat&) { return true; });
}

bool is_pipe(const std::filesystem::path& path) {
  // Under mpirun only one rank has the standard input, so all must agree that it does not split.
  std::error_code reported_on_opening;
  return path == "-" || path == "/dev/stdin" || std::filesystem::is_other(path, reported_on_opening);
}

std::unique_ptr<Reader> open_reader(const std::filesystem::path& path, const ReadOptions& options) {
  if (is_pipe(path)) return std::make_unique<PipeReader>(path == "-" ? "/dev/stdin" : path, options);
  return open_now(path, options);
}

}  // namespace rankcover
