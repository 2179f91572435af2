// The last step of a search by inverted lists, for a query that touches many rows: adds the frequent columns,
// which are kept as plain arrays, to what the lists gave, and picks the rows within the limit.
#pragma once

#include <bit>
#include <span>

#include "src/distance/lanes.h"

namespace rankcover {

// Adding any product to this gives something else, so a sum also tells whether its row was touched.
inline constexpr float kUntouched = -0.0F;
[[nodiscard]] constexpr bool is_untouched(float sum) {
  return std::bit_cast<std::uint32_t>(sum) == std::bit_cast<std::uint32_t>(kUntouched);
}

inline constexpr std::size_t kSweepRows = 1024;

struct FrequentColumn {
  const float* weights;  // For every row; 0 where it lacks the column.
  float query_weight;
};

struct SweepQuery {
  std::span<const FrequentColumn> columns;
  float frequent_length;  // Of the query's weights in those columns.
  float term;
  float limit;
};

// Arrays over all rows, padded to whole vectors with zeros.
struct SweepRows {
  const float* terms;
  const float* frequent_lengths;
  bool overlap;  // Keys are as under SparseForm::kOverlap.
};

struct SweepHits {
  std::array<float, kSweepRows + kVector> keys;
  std::array<Row, kSweepRows + kVector> rows;
  std::size_t count;
};

// Covers `count` rows from `first`, at most kSweepRows, whose sums start at `sums` and are left untouched
// again. Rows that share no column with the query are never hits.
void sweep_rows(const SweepRows& rows, const SweepQuery& query, Row first, std::size_t count, float* sums,
                SweepHits& hits);

}  // namespace rankcover
