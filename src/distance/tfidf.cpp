#include "src/distance/tfidf.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "src/core/error.h"

namespace rankcover {
namespace {

using Tally = std::unordered_map<std::uint64_t, std::uint64_t>;

ColumnCounts sorted(const Tally& tally) {
  ColumnCounts counts(tally.begin(), tally.end());
  std::ranges::sort(counts);
  return counts;
}

class InverseFrequencies {
 public:
  InverseFrequencies(const ColumnCounts& counts, std::uint64_t total_rows)
      : of_unseen_(weight(0, total_rows)) {
    weights_.reserve(counts.size());
    for (const auto& [column, rows] : counts) weights_.emplace(column, weight(rows, total_rows));
  }

  double operator[](std::uint64_t column) const {
    const auto found = weights_.find(column);
    return found == weights_.end() ? of_unseen_ : found->second;
  }

 private:
  static double weight(std::uint64_t rows, std::uint64_t total_rows) {
    return std::log(static_cast<double>(total_rows + 1) / static_cast<double>(rows + 1)) + 1;
  }

  std::unordered_map<std::uint64_t, double> weights_;
  double of_unseen_;
};

void weigh(std::span<SparseEntry> row, const InverseFrequencies& frequencies) {
  if (row.empty()) return;
  // Scaling by a power of two rounds nothing, and keeps the squares from vanishing or overflowing.
  const int exponent = std::ilogb(std::ranges::max(row, {}, &SparseEntry::value).value);
  double squares = 0;
  for (SparseEntry& entry : row) {
    entry.value = std::ldexp(entry.value, -exponent) * frequencies[entry.column];
    squares += entry.value * entry.value;
  }
  const double length = std::sqrt(squares);
  for (SparseEntry& entry : row) entry.value /= length;
}

}  // namespace

ColumnCounts count_columns(const Points& sparse) {
  Tally tally;
  for (const SparseEntry& entry : values_of<SparseEntry>(sparse.bytes())) ++tally[entry.column];
  return sorted(tally);
}

ColumnCounts merge_counts(std::span<const ColumnCounts> parts) {
  Tally tally;
  for (const ColumnCounts& part : parts) {
    for (const auto& [column, rows] : part) tally[column] += rows;
  }
  return sorted(tally);
}

void apply_tfidf(Points& sparse, const ColumnCounts& counts, std::uint64_t total_rows,
                 std::uint64_t first_row) {
  const InverseFrequencies frequencies(counts, total_rows);
  std::span<SparseEntry> rest = sparse.values<SparseEntry>();
  for (std::size_t row = 0; row < sparse.size(); ++row) {
    const std::span<SparseEntry> entries = rest.first(sparse.row<SparseEntry>(row).size());
    rest = rest.subspan(entries.size());
    for (const SparseEntry& entry : entries) {
      if (entry.value < 0) {
        throw InputError("--tfidf needs counts, but row {} holds the negative value {}", first_row + row,
                         entry.value);
      }
    }
    weigh(entries, frequencies);
  }
}

}  // namespace rankcover
