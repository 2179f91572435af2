// Turns sparse counts into TF-IDF weights. Counting and applying are apart, so that ranks can pool their
// counts.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "src/core/points.h"

namespace rankcover {

// Each column in use with the number of rows that hold it, by ascending column.
using ColumnCounts = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

[[nodiscard]] ColumnCounts count_columns(const Points& sparse);
[[nodiscard]] ColumnCounts merge_counts(std::span<const ColumnCounts> parts);

// Multiplies each count by 1 + ln((1 + total_rows) / (1 + rows holding its column)), then scales each row to
// length 1, as scikit-learn's TfidfTransformer does by default. `ids` names the rows in messages.
void apply_tfidf(Points& sparse, const ColumnCounts& counts, std::uint64_t total_rows,
                 std::span<const Id> ids = {});

}  // namespace rankcover
