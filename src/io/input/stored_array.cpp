#include "src/io/input/stored_array.h"

#include <cmath>
#include <utility>

#include "src/core/error.h"
#include "src/io/input/matrix_reader.h"

namespace rankcover {

StoredArray::StoredArray(Open open, NumberType type, std::vector<std::uint64_t> shape)
    : open_(std::move(open)),
      source_(open_()),
      start_(source_.position()),
      type_(type),
      shape_(std::move(shape)),
      size_(element_count(shape_)) {
  if (size_ >= kIndexLimit) throw InputError("{} is cut short: its header promises {} values", name(), size_);
}

double StoredArray::usable(std::uint64_t place) {
  const double value = (*this)[place];
  if (!is_usable(value)) refuse(place, why_unusable(value, type_));
  return value;
}

std::uint64_t StoredArray::index(std::uint64_t place, std::uint64_t lowest, std::uint64_t end) {
  const double value = (*this)[place];
  if (!(value >= static_cast<double>(lowest) && value < static_cast<double>(end)) ||
      value != std::floor(value))
    refuse(place, fmt::format("{} does not fit the matrix", value));
  return static_cast<std::uint64_t>(value);
}

void StoredArray::refuse(std::uint64_t place, const std::string& what) const {
  throw InputError("{}, value {}: {}", name(), place + 1, what);
}

void StoredArray::fetch(std::uint64_t place) {
  if (place >= size_) refuse(place, "it has fewer values than the matrix needs");
  const std::uint64_t offset = start_ + place * type_.bytes;
  if (offset < source_.position() && !source_.seekable()) source_ = open_();
  source_.seek(offset);
  const std::size_t count = std::min<std::uint64_t>(size_ - place, kPieceBytes / sizeof(double));
  // Asking for one byte more reaches the end of an archive's member, where its checksum is checked.
  const std::string_view stored = source_.peek(count * type_.bytes + 1);
  if (stored.size() < count * type_.bytes)
    throw InputError("{} is cut short: its header promises {} values", name(), size_);
  first_ = place;
  piece_.resize(count);
  decode_numbers(type_, stored.data(), piece_);
}

StoredArray array_in_file(const std::filesystem::path& path, std::uint64_t offset, NumberType type,
                          std::uint64_t count) {
  const auto open = [=] {
    Source source(path);
    source.seek(offset);
    return source;
  };
  return {open, type, {count}};
}

}  // namespace rankcover
