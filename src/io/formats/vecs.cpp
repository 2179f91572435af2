// TEXMEX's .fvecs, .bvecs and .ivecs: each row is its length, then its values.
#include <utility>

#include "src/io/formats/formats.h"
#include "src/io/input/matrix_reader.h"

namespace rankcover {
namespace {

InputFormat vecs_input(std::string_view extension, NumberType type) {
  const auto open = [=](Source source, const ReadOptions& options) {
    const std::string_view length = source.peek(4);
    // An empty file has no rows. One with a stub of a length fails the reader's check of its size.
    MatrixLayout layout{std::string(extension.substr(1)), type, std::nullopt,
                        length.size() < 4 ? 1 : load<std::uint32_t>(length.data())};
    return open_matrix(std::move(source), std::move(layout), options);
  };
  return {.extensions = {extension}, .open = open};
}

}  // namespace

InputFormat fvecs_input() { return vecs_input(".fvecs", kFloat32); }
InputFormat bvecs_input() { return vecs_input(".bvecs", kUint8); }
InputFormat ivecs_input() { return vecs_input(".ivecs", kInt32); }

}  // namespace rankcover
