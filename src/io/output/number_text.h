// Numbers as text that reads back exactly.
#pragma once

#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>

namespace rankcover {

// Both functions need this much room at `out`, and return the end of the text.
inline constexpr std::size_t kLongestNumber = 24;

inline char* write_number(char* out, std::integral auto value) {
  return std::to_chars(out, out + kLongestNumber, value).ptr;
}

// The fewest digits, with an exponent only where Python would print one.
inline char* write_number(char* out, double value) {
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  return std::to_chars(out, out + kLongestNumber, value,
                       plain ? std::chars_format::fixed : std::chars_format::scientific)
      .ptr;
}

}  // namespace rankcover
