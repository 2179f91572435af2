// The registry of input formats.
#include "src/io/reader.h"

#include <array>
#include <stdexcept>
#include <utility>

#include "src/core/error.h"
#include "src/io/file_name.h"
#include "src/io/formats/formats.h"
#include "src/io/input/compression.h"
#include "src/io/text/cells.h"
#include "src/io/text/lines.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr std::size_t kHeadBytes = 4096;

enum class Holds : std::uint8_t { kNumbers, kStrings, kEither };

struct InputFormat {
  std::string_view extensions;
  OpenReader* open;
  Recognise* recognise = nullptr;
  Holds holds = Holds::kNumbers;
};

std::unique_ptr<Reader> open_text(Source source, const ReadOptions& options) {
  return (options.strings ? open_lines : open_table)(std::move(source), options);
}

constexpr InputFormat kText{".csv .tsv", open_text, nullptr, Holds::kEither};
constexpr std::array kFormats{
    kText,
    InputFormat{".npy", open_npy, looks_like_npy},
    InputFormat{".npz", open_npz, looks_like_npz},
    InputFormat{".idx", open_idx, looks_like_idx},
    InputFormat{".fbin", open_fbin},
    InputFormat{".u8bin", open_u8bin},
    InputFormat{".i8bin", open_i8bin},
    InputFormat{".ibin", open_ibin},
    InputFormat{".fvecs", open_fvecs},
    InputFormat{".bvecs", open_bvecs},
    InputFormat{".ivecs", open_ivecs},
    InputFormat{".mtx", open_matrix_market, looks_like_matrix_market},
    InputFormat{".fasta .fa .faa .fna", open_fasta, looks_like_fasta, Holds::kStrings},
    InputFormat{".svm .libsvm .svmlight", open_libsvm, looks_like_libsvm},
    InputFormat{".h5 .hdf5 .hdf .h5ad", open_hdf5, looks_like_hdf5},
};

// The name decides; failing that, the content, among the formats that suit the metric.
const InputFormat& format_of(Source& source, Holds wanted) {
  for (const InputFormat& format : kFormats) {
    std::string_view extensions = format.extensions;
    while (const auto extension = take_word(extensions)) {
      if (has_extension(without_compression(source.name()), *extension)) return format;
    }
  }
  const std::string_view head = without_byte_order_mark(source.peek(kHeadBytes));
  for (const InputFormat& format : kFormats) {
    if (format.holds == wanted && format.recognise != nullptr && format.recognise(head)) return format;
  }
  return kText;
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
  if (format.open != open_text && format.open != open_libsvm) source.stop_going_by_lines();
  if (format.holds == Holds::kStrings && !options.strings) {
    throw InputError("{} holds strings; compare them with --metric edit", source.name());
  }
  if (format.holds == Holds::kNumbers && options.strings) {
    throw InputError("{} holds numbers, but the metric compares strings: give text or FASTA", source.name());
  }
  if (!options.dataset.empty() && format.open != open_hdf5 && format.open != open_npz)
    throw InputError("--dataset is for HDF5, .h5ad and .npz files, but {} is none of these", source.name());
  if (!options.name_column.empty() && (format.open != open_text || options.strings))
    throw InputError("--name-column is for tables, but {} is not read as one", source.name());
  if (options.names && format.open != open_text && format.open != open_fasta && format.open != open_hdf5)
    refuse_names(source.name());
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
