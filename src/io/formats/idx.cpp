// IDX, the format of MNIST: two zero bytes, a type, the number of axes and their big-endian sizes.
#include <utility>
#include <vector>

#include "src/core/error.h"
#include "src/io/formats/formats.h"
#include "src/io/input/matrix_reader.h"

namespace rankcover {
namespace {

std::optional<NumberType> type_of_code(char code) {
  switch (code) {
    case 0x08:
      return kUint8;
    case 0x09:
      return kInt8;
    case 0x0B:
      return NumberType{'i', 2, true};
    case 0x0C:
      return NumberType{'i', 4, true};
    case 0x0D:
      return NumberType{'f', 4, true};
    case 0x0E:
      return NumberType{'f', 8, true};
    default:
      return std::nullopt;
  }
}

bool looks_like_idx(std::string_view head) {
  return head.size() >= 4 && head[0] == 0 && head[1] == 0 && type_of_code(head[2]) && head[3] != 0;
}

std::unique_ptr<Reader> open_idx(Source source, const ReadOptions& options) {
  const std::string_view magic = take_header(source, 4);
  if (!looks_like_idx(magic)) throw InputError("{} does not start as an IDX file does", source.name());
  const NumberType type = *type_of_code(magic[2]);
  std::vector<std::uint64_t> sizes(static_cast<unsigned char>(magic[3]));
  for (std::uint64_t& size : sizes)
    size = __builtin_bswap32(load<std::uint32_t>(take_header(source, 4).data()));
  return open_matrix(std::move(source), {"IDX", type, sizes[0], element_count(std::span(sizes).subspan(1))},
                     options);
}

}  // namespace

InputFormat idx_input() { return {.extensions = {".idx"}, .open = open_idx, .recognise = looks_like_idx}; }

}  // namespace rankcover
