#include "src/io/input/sparse_matrix_reader.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "src/core/error.h"
#include "src/io/input/numbers.h"
#include "src/io/input/parts.h"

namespace rankcover {
namespace {

constexpr std::uint64_t kMostRows = std::numeric_limits<std::uint32_t>::max();
// Empty rows take memory but no room in the file, so a damaged shape could ask for any amount.
constexpr std::uint64_t kMostSurplusRows = std::uint64_t{1} << 24;

}  // namespace

SparseMatrixReader::SparseMatrixReader(std::string file, std::string format, SparseShape shape, bool splits)
    : file_(std::move(file)), format_(std::move(format)), shape_(shape), splits_(splits) {
  if (shape.rows > kMostRows || shape.columns > kMostSparseColumns) {
    throw InputError("{}: {} by {} is beyond the limit of {} rows and {} columns", file_, shape.rows,
                     shape.columns, kMostRows, kMostSparseColumns);
  }
}

std::string SparseMatrixReader::describe() const {
  return fmt::format("{}, {} sparse columns", format_, shape_.columns);
}

Points SparseMatrixReader::read_part(std::size_t part, std::size_t parts) {
  const std::uint64_t first = part_start(shape_.rows, part, parts);
  const std::uint64_t end = part_start(shape_.rows, part + 1, parts);
  const Buffer<Entry> entries = sorted_entries(first, end);
  std::span unread(entries);
  Points points(Kind::kSparse, shape_.columns);
  for (std::uint64_t row = first; row < end; ++row) append_row(row, unread, points);
  return points;
}

std::optional<Points> SparseMatrixReader::next_batch() {
  if (!next_row_) {
    batched_ = sorted_entries(0, shape_.rows);
    unread_ = batched_;
    next_row_ = 0;
  }
  if (*next_row_ == shape_.rows) return std::nullopt;
  Points batch(Kind::kSparse, shape_.columns);
  while (*next_row_ < shape_.rows &&
         batch.bytes().size() + batch.size() * sizeof(std::uint64_t) < kBatchBytes) {
    append_row((*next_row_)++, unread_, batch);
  }
  return batch;
}

Buffer<SparseMatrixReader::Entry> SparseMatrixReader::sorted_entries(std::uint64_t first_row,
                                                                     std::uint64_t end_row) {
  Buffer<Entry> entries;
  std::uint64_t stored = 0;
  for_each_entry([&](std::uint64_t row, std::uint64_t column, double value) {
    ++stored;
    if (row < first_row || row >= end_row) return;
    entries.push_back({static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column), value});
  });
  if (shape_.rows > stored + kMostSurplusRows) {
    throw InputError("{} claims {} rows but holds only {} entries; remove the empty rows", file_, shape_.rows,
                     stored);
  }
  const auto place = [](const Entry& entry) { return std::tuple(entry.row, entry.column); };
  // A stable order makes the sum of repeats the same in every part count.
  if (!std::ranges::is_sorted(entries, {}, place)) std::ranges::stable_sort(entries, {}, place);
  return entries;
}

void SparseMatrixReader::append_row(std::uint64_t row, std::span<const Entry>& entries, Points& points) {
  row_.clear();
  for (; !entries.empty() && entries[0].row == row; entries = entries.subspan(1)) {
    if (row_.empty() || row_.back().column != entries[0].column) row_.push_back({entries[0].column, 0});
    const double sum = row_.back().value += entries[0].value;
    if (!is_usable(sum)) {
      throw InputError("{}, row {}, column {}: {}", file_, row + 1, row_.back().column + 1,
                       why_unusable(sum));
    }
  }
  std::erase_if(row_, [](const SparseEntry& entry) { return entry.value == 0; });
  points.push_back(std::as_bytes(std::span(row_)));
}

}  // namespace rankcover
