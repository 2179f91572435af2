#include "src/io/formats/npy.h"

#include <fmt/ranges.h>

#include <utility>

#include "src/core/error.h"
#include "src/io/formats/formats.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLongestHeader = std::size_t{1} << 20;

// The text of a Python dictionary from the value of `key` onwards; empty if there is none.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  return colon == std::string_view::npos ? "" : trimmed(dictionary.substr(colon + 1));
}

std::optional<std::vector<std::uint64_t>> parse_shape(std::string_view text) {
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) return std::nullopt;
  text = text.substr(1, text.find(')') - 1);
  std::vector<std::uint64_t> shape;
  // Python 2 wrote sizes as 3L.
  while (const auto word = take_word(text, " ,L")) {
    const auto size = parse_count(*word);
    if (!size) return std::nullopt;
    shape.push_back(*size);
  }
  return shape;
}

bool looks_like_npy(std::string_view head) { return head.starts_with(kMagic); }

}  // namespace

NpyHeader read_npy_header(Source& source) {
  const std::string_view magic = take_header(source, kMagic.size() + 2);
  if (!looks_like_npy(magic)) throw InputError("{} does not start as a .npy file does", source.name());
  const std::size_t length = magic[kMagic.size()] == 1 ? load<std::uint16_t>(take_header(source, 2).data())
                                                       : load<std::uint32_t>(take_header(source, 4).data());
  if (length > kLongestHeader) {
    throw InputError("{}: a header of {} bytes is over the limit of {}", source.name(), length,
                     kLongestHeader);
  }
  const std::string_view dictionary = take_header(source, length);
  std::string_view descr = value_of(dictionary, "descr");
  const std::string_view order = value_of(dictionary, "fortran_order");
  const auto shape = parse_shape(value_of(dictionary, "shape"));
  if (descr.starts_with('['))
    throw InputError("{} holds records; save a plain array of numbers", source.name());
  const auto type = take_word(descr, "'\"");
  if (!type || !shape || !(order.starts_with("True") || order.starts_with("False"))) {
    throw InputError("{}: its .npy header is damaged", source.name());
  }
  return {std::string(*type), order.starts_with("True"), *shape};
}

NumberType number_type(const NpyHeader& header, const std::string& file) {
  const std::string_view descr = header.descr;
  if (descr.size() > 2) {
    const NumberType type{descr[1], parse_count(descr.substr(2)).value_or(0), descr[0] == '>'};
    if (type.supported()) return type;
  }
  throw InputError("{} holds values of type {}; convert them with astype(float)", file, shown(descr));
}

std::string npy_header(NumberType type, const std::vector<std::uint64_t>& shape) {
  constexpr std::size_t kLength = kNpyHeaderBytes - kMagic.size() - 4;
  const std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  type.bytes == 1 || type.family == 'S' ? '|' : '<', type.family, type.bytes,
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  return fmt::format("{}{}{:<{}}\n", kMagic, std::string{1, 0, kLength, 0}, dictionary, kLength - 1);
}

std::unique_ptr<Reader> open_npy(Source source, const ReadOptions& options) {
  const NpyHeader header = read_npy_header(source);
  const NumberType type = number_type(header, source.name());
  if (header.shape.empty()) throw InputError("{} holds a single number, not rows", source.name());
  if (header.fortran_order && header.shape.size() > 2) {
    throw InputError("{} has {} axes in Fortran order; save it as reshape(len(a), -1)", source.name(),
                     header.shape.size());
  }
  const std::uint64_t columns = element_count(std::span(header.shape).subspan(1));
  return open_matrix(std::move(source), {"NumPy", type, header.shape[0], columns, header.fortran_order},
                     options);
}

InputFormat npy_input() { return {.extensions = {".npy"}, .open = open_npy, .recognise = looks_like_npy}; }

}  // namespace rankcover
