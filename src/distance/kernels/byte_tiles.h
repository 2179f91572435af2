// Squared distances between rows of 8-bit or 16-bit codes, in exact integer arithmetic.
//
// The processor multiplies unsigned by signed bytes, so a query's codes are taken less 128:
//   |p - q|^2 = sum(q^2) + sum(p (p - 256)) - 2 sum(p (q - 128)).
// The first sum is a query's term and the second a stored row's. Four codes make a word.
//
// *Fine* codes are signed and 16 bits, two to a word. Both terms are then the sum of squares.
#pragma once

#include <cstdint>
#include <span>

#include "src/distance/lanes.h"

namespace rankcover {

// With more codes a row, the sums could overflow 32 bits.
inline constexpr std::size_t kMostCodes = 16000;
// Likewise with fine rows longer than 2^14. This leaves room for rounding.
inline constexpr float kFineReach = 16200;

struct ByteTile {
  const std::uint32_t* words;  // Word after word, each padded to whole vectors by repeating the last row.
  const std::int32_t* terms;
  const Row* rows;
  std::size_t size;
};

struct ByteQueries {
  std::size_t words = 0;
  bool fine = false;
  float key_unit = 1;             // A squared distance between codes, times this, is a key.
  Buffer<std::int32_t> operands;  // In the form that the instruction set in use multiplies.
  PerLane<std::int32_t> terms{};
};

void set_byte_query(ByteQueries& queries, std::size_t lane, const std::uint8_t* codes, std::int32_t term);

// Appends the rows within their limits, and returns the lanes that grew.
LaneMask scan_byte_tile(const ByteTile& tile, const ByteQueries& queries, LaneMask active, Limits limits,
                        Shortlists& out);

// The lanes that may have a row within their limit. From here on, codes are never fine.
[[nodiscard]] LaneMask lanes_reaching_byte_tile(const ByteTile& tile, const ByteQueries& queries,
                                                LaneMask active, const float* limits);

// Row-major codes. A whole vector can be read from anywhere in them.
struct ByteRows {
  const std::uint8_t* codes;
  std::size_t stride;
  const std::int32_t* terms;
};

// Keys from one query, of `matrix.stride` codes, to scattered rows.
void byte_row_keys(const std::uint8_t* query, std::int32_t query_term, float key_unit, const ByteRows& matrix,
                   std::span<const Row> rows, float* keys);

}  // namespace rankcover
