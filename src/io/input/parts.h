// Dividing rows or bytes among ranks.
#pragma once

#include <cstdint>

namespace rankcover {

// Where a part of `total` items starts. Part `parts` starts at `total`.
[[nodiscard]] constexpr std::uint64_t part_start(std::uint64_t total, std::uint64_t part,
                                                 std::uint64_t parts) {
  return total / parts * part + total % parts * part / parts;
}

}  // namespace rankcover
