// big-ann's .fbin, .u8bin, .i8bin and .ibin: the row and column counts, then the values.
#include <utility>

#include "src/io/formats/formats.h"
#include "src/io/input/matrix_reader.h"

namespace rankcover {
namespace {

InputFormat bin_input(std::string_view extension, NumberType type) {
  const auto open = [=](Source source, const ReadOptions& options) {
    const char* header = take_header(source, 8).data();
    MatrixLayout layout{std::string(extension.substr(1)), type, load<std::uint32_t>(header),
                        load<std::uint32_t>(header + 4)};
    return open_matrix(std::move(source), std::move(layout), options);
  };
  return {.extensions = {extension}, .open = open};
}

}  // namespace

InputFormat fbin_input() { return bin_input(".fbin", kFloat32); }
InputFormat u8bin_input() { return bin_input(".u8bin", kUint8); }
InputFormat i8bin_input() { return bin_input(".i8bin", kInt8); }
InputFormat ibin_input() { return bin_input(".ibin", kInt32); }

}  // namespace rankcover
