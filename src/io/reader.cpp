// The registry of input formats.
#include "src/io/reader.h"

#include <array>
#include <utility>

#include "src/io/file_name.h"
#include "src/io/formats/formats.h"
#include "src/io/input/compression.h"

namespace rankcover {
namespace {

constexpr std::size_t kHeadBytes = 4096;

struct InputFormat {
  std::string_view extension;
  OpenReader* open;
  Recognise* recognise = nullptr;
};

constexpr std::array kFormats{
    InputFormat{".csv", open_table},
    InputFormat{".tsv", open_table},
    InputFormat{".npy", open_npy, looks_like_npy},
    InputFormat{".idx", open_idx, looks_like_idx},
    InputFormat{".fbin", open_fbin},
    InputFormat{".u8bin", open_u8bin},
    InputFormat{".i8bin", open_i8bin},
    InputFormat{".fvecs", open_fvecs},
    InputFormat{".bvecs", open_bvecs},
    InputFormat{".ivecs", open_ivecs},
};

std::unique_ptr<Reader> open_now(const std::filesystem::path& path, const ReadOptions& options) {
  Source source(path);
  for (const InputFormat& format : kFormats) {
    if (has_extension(without_compression(source.name()), format.extension))
      return format.open(std::move(source), options);
  }
  const std::string_view head = source.peek(kHeadBytes);
  for (const InputFormat& format : kFormats) {
    if (format.recognise != nullptr && format.recognise(head)) return format.open(std::move(source), options);
  }
  return open_table(std::move(source), options);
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

std::unique_ptr<Reader> open_reader(const std::filesystem::path& path, const ReadOptions& options) {
  // Under mpirun only one rank has the standard input, so all must agree that it does not split.
  if (path == "-" || path == "/dev/stdin") return std::make_unique<PipeReader>("/dev/stdin", options);
  std::error_code reported_on_opening;
  if (std::filesystem::is_other(path, reported_on_opening))
    return std::make_unique<PipeReader>(path, options);
  return open_now(path, options);
}

}  // namespace rankcover
