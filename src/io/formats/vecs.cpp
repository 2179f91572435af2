// TEXMEX's .fvecs, .bvecs and .ivecs: each row is its length, then its values.
#include <utility>

#include "src/io/formats/formats.h"
#include "src/io/input/matrix_reader.h"

namespace rankcover {
namespace {

std::unique_ptr<Reader> open_vecs(Source source, const char* format, NumberType type,
                                  const ReadOptions& options) {
  const std::string_view length = source.peek(4);
  // An empty file has no rows. One with a stub of a length fails the reader's check of its size.
  MatrixLayout layout{format, type, std::nullopt, length.size() < 4 ? 1 : load<std::uint32_t>(length.data())};
  return open_matrix(std::move(source), std::move(layout), options);
}

}  // namespace

std::unique_ptr<Reader> open_fvecs(Source source, const ReadOptions& options) {
  return open_vecs(std::move(source), "fvecs", kFloat32, options);
}

std::unique_ptr<Reader> open_bvecs(Source source, const ReadOptions& options) {
  return open_vecs(std::move(source), "bvecs", kUint8, options);
}

std::unique_ptr<Reader> open_ivecs(Source source, const ReadOptions& options) {
  return open_vecs(std::move(source), "ivecs", kInt32, options);
}

}  // namespace rankcover
