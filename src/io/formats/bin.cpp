// big-ann's .fbin, .u8bin, .i8bin and .ibin: the row and column counts, then the values.
#include <utility>

#include "src/io/formats/formats.h"
#include "src/io/input/matrix_reader.h"

namespace rankcover {
namespace {

std::unique_ptr<Reader> open_bin(Source source, const char* format, NumberType type,
                                 const ReadOptions& options) {
  const char* header = take_header(source, 8).data();
  MatrixLayout layout{format, type, load<std::uint32_t>(header), load<std::uint32_t>(header + 4)};
  return open_matrix(std::move(source), std::move(layout), options);
}

}  // namespace

std::unique_ptr<Reader> open_fbin(Source source, const ReadOptions& options) {
  return open_bin(std::move(source), "fbin", kFloat32, options);
}

std::unique_ptr<Reader> open_u8bin(Source source, const ReadOptions& options) {
  return open_bin(std::move(source), "u8bin", kUint8, options);
}

std::unique_ptr<Reader> open_i8bin(Source source, const ReadOptions& options) {
  return open_bin(std::move(source), "i8bin", kInt8, options);
}

std::unique_ptr<Reader> open_ibin(Source source, const ReadOptions& options) {
  return open_bin(std::move(source), "ibin", kInt32, options);
}

}  // namespace rankcover
