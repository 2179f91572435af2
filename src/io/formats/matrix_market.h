// The header of a Matrix Market file, of points or of a result.
#pragma once

#include "src/io/input/sparse_matrix_reader.h"

namespace rankcover {

struct MarketHeader {
  bool dense = false;
  bool pattern = false;  // Entries have no values and count as 1.
  double mirror = 0;     // The factor from an entry to its image across the diagonal.
  SparseShape shape;
  std::uint64_t entries = 0;
  std::uint64_t next_line = 1;
};

// Leaves the source at the first entry.
MarketHeader read_market_header(Source& source);

}  // namespace rankcover
