// Binary numbers of every ordinary type, and keeping them without loss in the narrowest Kind.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "src/core/points.h"

namespace rankcover {

static_assert(std::endian::native == std::endian::little, "Files are read and written by copying memory.");

struct NumberType {
  char family;  // As NumPy spells it: 'f'loat, 'i'nteger, 'u'nsigned or 'b'ool.
  std::size_t bytes;
  bool big_endian = false;

  [[nodiscard]] bool supported() const;
  [[nodiscard]] std::string name() const;
  bool operator==(const NumberType&) const = default;
};

inline constexpr NumberType kUint8{'u', 1};
inline constexpr NumberType kInt8{'i', 1};
inline constexpr NumberType kInt32{'i', 4};
inline constexpr NumberType kInt64{'i', 8};
inline constexpr NumberType kFloat32{'f', 4};
inline constexpr NumberType kFloat64{'f', 8};

[[nodiscard]] NumberType type_of(Kind dense_kind);

template <class T>
[[nodiscard]] T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

// An integer that float64 cannot hold becomes NaN.
void decode_numbers(NumberType type, const char* bytes, std::span<double> out);

// False for NaN, for infinity, and above kLargestValue in size.
[[nodiscard]] constexpr bool is_usable(double value) {
  return value >= -kLargestValue && value <= kLargestValue;
}
// The index of the first value that is not usable.
[[nodiscard]] std::optional<std::size_t> find_unusable(std::span<const double> values);
[[nodiscard]] std::optional<std::size_t> find_unusable(std::span<const float> values);
[[nodiscard]] std::string why_unusable(double value, NumberType type = kFloat64);

// Copies usable values into the rows from `first_row`. Only for use inside fill_narrowest().
void store_rows(std::span<const double> values, Points& points, std::size_t first_row);
void store_rows(std::span<const float> values, Points& points, std::size_t first_row);

// Runs `fill` on uninitialised rows of `kind`. If store_rows() meets a value that the kind cannot hold, it
// frees them and starts again with a wider one: that costs less than holding both, and mostly happens on the
// first row.
[[nodiscard]] Points fill_narrowest(Kind kind, std::size_t columns, std::size_t rows,
                                    const std::function<void(Points&)>& fill);

}  // namespace rankcover
