// Edit distances between strings of any length, a few stored strings at a time.
#pragma once

#include <array>

#include "src/distance/kernels/match_table.h"

namespace rankcover {

class StringStrip {
 public:
  static constexpr std::size_t kRows = 16;
  using Distances = std::array<std::uint64_t, kRows>;

  // At most kRows rows.
  StringStrip(const Points& strings, std::span<const Row> rows) : table_(strings, rows, kRows) {}

  // Distances up to `limit` are exact. Larger ones may come out larger still.
  [[nodiscard]] Distances distances(Text query, float limit = kNoLimit) const;

 private:
  MatchTable<std::uint64_t> table_;
};

}  // namespace rankcover
