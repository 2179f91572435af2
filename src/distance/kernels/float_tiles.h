// Keys between float coordinates: queries against a tile, and against scattered rows.
#pragma once

#include <span>

#include "src/distance/lanes.h"
#include "src/distance/norm.h"

namespace rankcover {

struct FloatTile {
  const float* values;  // Axis after axis, each padded to whole vectors by repeating the last row.
  const Row* rows;
  std::size_t size;
  std::span<const std::uint32_t> axes;  // Those in `values`, which start with all the lead axes.
  // Null if that is all. Else, for each axis after the lead, the value that all the rows share, or NaN if it
  // is in `values`; padded with NaN. Only for open axes, under a norm other than kPowers.
  const float* shared;
};

// Appends the rows within their limits. `queries` is lane after lane. After the first `lead` axes, and then
// now and again, queries that are already past their limits are dropped. Returns the lanes that grew.
LaneMask scan_float_tile(const Axes& axes, std::size_t lead, const FloatTile& tile, const float* queries,
                         LaneMask active, Limits limits, Shortlists& out);

// Squared distances from `query` to some rows of a row-major matrix.
void float_row_keys(const float* query, const float* matrix, std::size_t columns, std::span<const Row> rows,
                    float* keys);

}  // namespace rankcover
