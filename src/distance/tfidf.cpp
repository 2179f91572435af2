#include "src/distance/tfidf.h"

#include <algorithm>
#include <cmath>

#include "src/core/error.h"
#include "src/distance/metrics/sparse_metric.h"
#include "src/distance/numbering.h"

namespace rankcover {
namespace {

class Tally {
 public:
  void add(std::uint64_t column, std::uint64_t rows) {
    const std::uint32_t number = numbers_.add(column);
    if (number > counts_.size()) counts_.emplace_back(column, 0);
    counts_[number - 1].second += rows;
  }

  [[nodiscard]] ColumnCounts sorted() && {
    std::ranges::sort(counts_);
    return std::move(counts_);
  }

 private:
  Numbering numbers_;
  ColumnCounts counts_;
};

class InverseFrequencies {
 public:
  InverseFrequencies(const ColumnCounts& counts, std::uint64_t total_rows) : weights_{weight(0, total_rows)} {
    for (const auto& [column, rows] : counts) {
      numbers_.add(column);
      weights_.push_back(weight(rows, total_rows));
    }
  }

  double operator[](std::uint64_t column) const { return weights_[numbers_[column]]; }

 private:
  static double weight(std::uint64_t rows, std::uint64_t total_rows) {
    return std::log(static_cast<double>(total_rows + 1) / static_cast<double>(rows + 1)) + 1;
  }

  Numbering numbers_;
  std::vector<double> weights_;
};

void weigh(std::span<SparseEntry> row, const InverseFrequencies& frequencies) {
  if (row.empty()) return;
  // Scaling by a power of two rounds nothing, and keeps the squares from vanishing or overflowing.
  const double largest = std::ranges::max(row, {}, &SparseEntry::value).value;
  const double scale = std::ldexp(1.0, std::min(-std::ilogb(largest), 1000));
  double squares = 0;
  for (SparseEntry& entry : row) {
    entry.value = entry.value * scale * frequencies[entry.column];
    squares += entry.value * entry.value;
  }
  const double length = std::sqrt(squares);
  for (SparseEntry& entry : row) entry.value /= length;
}

}  // namespace

ColumnCounts count_columns(const Points& sparse) {
  Tally tally;
  for (const SparseEntry& entry : entries_of(sparse.bytes())) tally.add(entry.column, 1);
  return std::move(tally).sorted();
}

ColumnCounts merge_counts(std::span<const ColumnCounts> parts) {
  if (parts.size() == 1) return parts.front();
  Tally tally;
  for (const ColumnCounts& part : parts) {
    for (const auto& [column, rows] : part) tally.add(column, rows);
  }
  return std::move(tally).sorted();
}

void apply_tfidf(Points& sparse, const ColumnCounts& counts, std::uint64_t total_rows,
                 std::span<const Id> ids) {
  const InverseFrequencies frequencies(counts, total_rows);
  change_sparse_rows(sparse, [&](std::size_t row, std::span<SparseEntry> entries) {
    for (const SparseEntry& entry : entries) {
      if (entry.value >= 0) continue;
      throw InputError("row {}: --tfidf needs counts, not the negative value {}",
                       (ids.empty() ? row : ids[row]) + 1, entry.value);
    }
    weigh(entries, frequencies);
  });
}

}  // namespace rankcover
