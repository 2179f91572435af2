#include "src/io/input/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <limits>

namespace rankcover {
namespace {

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

struct NeedsWiderKind : std::exception {};

template <class From>
void store(std::span<const From> values, Points& points, std::size_t first_row) {
  using Bits = std::conditional_t<sizeof(From) == 4, std::uint32_t, std::uint64_t>;
  visit_dense(points.kind(), [&]<class T>(T) {
    T* __restrict out = points.values<T>().data() + first_row * points.columns();
    const From* in = values.data();
    Bits lost = 0;
    for (std::size_t i = 0, count = values.size(); i < count; ++i) {
      T kept{};
      if constexpr (std::is_integral_v<T>) {
        // Adding this leaves a small whole number in the low bits, with no conversion that could overflow.
        constexpr From kShift = 1 / std::numeric_limits<From>::epsilon();
        kept = static_cast<T>(std::bit_cast<Bits>(in[i] + kShift));
      } else {
        kept = static_cast<T>(in[i]);
      }
      out[i] = kept;
      lost |= std::bit_cast<Bits>(static_cast<From>(kept)) ^ std::bit_cast<Bits>(in[i]);
    }
    if (lost != 0) throw NeedsWiderKind();
  });
}

struct Half {
  std::uint16_t bits;
};

double to_double(Half half) {
  const std::uint64_t magnitude = half.bits & 0x7fffU;
  // Shifted into a double's fields, a normal half needs only its exponent's bias changed.
  auto value = std::bit_cast<double>((magnitude << 42) + (std::uint64_t{1023 - 15} << 52));
  if (magnitude < 0x400) value = static_cast<double>(magnitude) * 0x1p-24;
  if (magnitude == 0x7c00) value = kInfinity;
  if (magnitude > 0x7c00) value = kNotANumber;
  return half.bits == magnitude ? value : -value;
}

template <class T>
double to_double(T number) {
  const auto value = static_cast<double>(number);
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    // The largest integer rounds up, out of the range in which the cast back is defined.
    if (value >= static_cast<double>(std::numeric_limits<T>::max()) || static_cast<T>(value) != number) {
      return kNotANumber;
    }
  }
  return value;
}

template <class T, bool kBigEndian>
void decode(const char* bytes, std::span<double> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    auto raw = load<std::array<char, sizeof(T)>>(bytes + i * sizeof(T));
    if constexpr (kBigEndian) std::ranges::reverse(raw);
    out[i] = to_double(std::bit_cast<T>(raw));
  }
}

struct Decoder {
  char family;
  std::size_t bytes;
  decltype(&decode<float, false>) little_endian, big_endian;
};

template <class T>
constexpr Decoder decoder(char family) {
  return {family, sizeof(T), decode<T, false>, decode<T, true>};
}

constexpr std::array kDecoders{
    decoder<Half>('f'),          decoder<float>('f'),         decoder<double>('f'),
    decoder<std::int8_t>('i'),   decoder<std::int16_t>('i'),  decoder<std::int32_t>('i'),
    decoder<std::int64_t>('i'),  decoder<std::uint8_t>('u'),  decoder<std::uint16_t>('u'),
    decoder<std::uint32_t>('u'), decoder<std::uint64_t>('u'), decoder<std::uint8_t>('b'),
};

std::size_t find_decoder(NumberType type) {
  const auto* found = std::ranges::find_if(kDecoders, [&](const Decoder& entry) {
    return entry.family == type.family && entry.bytes == type.bytes;
  });
  return static_cast<std::size_t>(found - kDecoders.begin());
}

// Sizes order as their bits do, with NaN on top. So one subtraction borrows into the sign bit for a value
// above the limit, and the loop vectorises on any processor.
template <class Bits, class T>
std::optional<std::size_t> find_above(std::span<const T> values, T limit) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto borrow = [&](T value) {
    return std::bit_cast<Bits>(limit) - (std::bit_cast<Bits>(value) & ~kSign);
  };
  Bits any = 0;
  for (const T value : values) any |= borrow(value);
  if ((any & kSign) == 0) return std::nullopt;
  return std::ranges::find_if(values, [&](T value) { return (borrow(value) & kSign) != 0; }) - values.begin();
}

}  // namespace

bool NumberType::supported() const { return find_decoder(*this) < kDecoders.size(); }

std::string NumberType::name() const {
  if (family == 'b') return "bool";
  return fmt::format("{}{}{}", family == 'u' ? "u" : "", family == 'f' ? "float" : "int", 8 * bytes);
}

NumberType type_of(Kind dense_kind) {
  return std::array{kUint8, kFloat32, kFloat64}.at(static_cast<std::size_t>(dense_kind));
}

void decode_numbers(NumberType type, const char* bytes, std::span<double> out) {
  const Decoder& found = kDecoders.at(find_decoder(type));
  (type.big_endian ? found.big_endian : found.little_endian)(bytes, out);
}

std::optional<std::size_t> find_unusable(std::span<const double> values) {
  return find_above<std::uint64_t>(values, kLargestValue);
}

std::optional<std::size_t> find_unusable(std::span<const float> values) {
  return find_above<std::uint32_t>(values, std::numeric_limits<float>::max());
}

std::string why_unusable(double value, NumberType type) {
  if (type.family != 'f') return "the integer is too large for float64 to hold exactly; subtract an offset";
  if (std::isnan(value)) return "NaN is not a coordinate; fill it in or remove the row";
  if (std::isinf(value)) return "infinity is not a coordinate; replace it or remove the row";
  return fmt::format("{} is beyond the limit of {} in size; scale the data down", value, kLargestValue);
}

void store_rows(std::span<const double> values, Points& points, std::size_t first_row) {
  store(values, points, first_row);
}

void store_rows(std::span<const float> values, Points& points, std::size_t first_row) {
  store(values, points, first_row);
}

Points fill_narrowest(Kind kind, std::size_t columns, std::size_t rows,
                      const std::function<void(Points&)>& fill) {
  try {
    Points points(kind, columns, rows);
    fill(points);
    return points;
  } catch (const NeedsWiderKind&) {
    return fill_narrowest(kind == Kind::kBytes ? Kind::kFloats : Kind::kDoubles, columns, rows, fill);
  }
}

}  // namespace rankcover
