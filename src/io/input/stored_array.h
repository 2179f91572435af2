// The numbers of an array in a file, fetched a piece at a time.
#pragma once

#include <functional>
#include <vector>

#include "src/io/input/numbers.h"
#include "src/io/input/source.h"

namespace rankcover {

class StoredArray {
 public:
  // Gives a source at the first value. A stream is opened again whenever reading goes backwards.
  using Open = std::function<Source()>;

  StoredArray(Open open, NumberType type, std::vector<std::uint64_t> shape);

  [[nodiscard]] const std::string& name() const { return source_.name(); }
  [[nodiscard]] NumberType type() const { return type_; }
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const { return shape_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Source open() const { return open_(); }

  // Places count through all axes, in C order.
  [[nodiscard]] double operator[](std::uint64_t place) {
    if (place < first_ || place - first_ >= piece_.size()) fetch(place);
    return piece_[place - first_];
  }
  // These refuse a value that is not a usable coordinate, or not a whole number in [lowest, end).
  [[nodiscard]] double usable(std::uint64_t place);
  [[nodiscard]] std::uint64_t index(std::uint64_t place, std::uint64_t lowest, std::uint64_t end);

  [[noreturn]] void refuse(std::uint64_t place, const std::string& what) const;

 private:
  void fetch(std::uint64_t place);

  Open open_;
  Source source_;
  std::uint64_t start_;
  NumberType type_;
  std::vector<std::uint64_t> shape_;
  std::uint64_t size_;
  std::uint64_t first_ = 0;  // Of the piece.
  Buffer<double> piece_;
};

// Values pass through float64, which counts exactly up to here.
inline constexpr std::uint64_t kIndexLimit = std::uint64_t{1} << 53;

// `count` values in a plain file, from an offset.
[[nodiscard]] StoredArray array_in_file(const std::filesystem::path& path, std::uint64_t offset,
                                        NumberType type, std::uint64_t count);

}  // namespace rankcover
