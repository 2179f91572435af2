// Counting bits in code that is built for any x86-64, where std::popcount is a call into the runtime.
#pragma once

#include <cstdint>

namespace rankcover {

[[nodiscard]] constexpr std::uint64_t count_ones(std::uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

}  // namespace rankcover
