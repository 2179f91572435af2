// A list of neighbours in as few 32-bit words as lose nothing. Answers are most of a job's memory.
#pragma once

#include <span>

#include "src/core/neighbor.h"

namespace rankcover {

// The distances come first, then the ids.
struct Packing {
  bool long_ids = false;
  // If not, each is the square root of a 31-bit integer, as between rows of integers.
  bool long_distances = false;

  [[nodiscard]] std::size_t words_each() const { return 2 + (long_ids ? 1 : 0) + (long_distances ? 1 : 0); }

  // Changes to the least packing that also holds these.
  void widen_for(std::span<const Neighbor> neighbors);
  void pack(std::span<const Neighbor> neighbors, std::uint32_t* words) const;
  // Of a list of `size`, as many as fit in `out`, from `first`.
  void unpack(const std::uint32_t* words, std::size_t size, std::size_t first, std::span<Neighbor> out) const;
};

}  // namespace rankcover
