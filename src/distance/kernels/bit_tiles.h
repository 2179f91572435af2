// Hamming and Jaccard distances between rows of bits, counted 32 bits at a time.
#pragma once

#include <cstdint>

#include "src/distance/lanes.h"

namespace rankcover {

enum class BitKey : std::uint8_t { kHamming, kJaccard };

struct BitTile {
  const std::uint32_t* words;  // Word after word, each padded to whole vectors by repeating the last row.
  const float* ones;           // How many bits each row has set.
  const Row* rows;
  std::size_t size;
};

struct BitQueries {
  BitKey key;
  std::size_t words_each;
  Buffer<std::uint32_t> words;  // Lane after lane.
  PerLane<float> ones{};
};

// Appends the rows within their limits, and returns the lanes that grew.
LaneMask scan_bit_tile(const BitTile& tile, const BitQueries& queries, LaneMask active, Limits limits,
                       Shortlists& out);

}  // namespace rankcover
