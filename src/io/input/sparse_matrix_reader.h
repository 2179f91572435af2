// The reader of sparse matrices whose entries may come in any order.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "src/io/input/source.h"
#include "src/io/reader.h"

namespace rankcover {

inline constexpr std::uint64_t kMostSparseColumns = std::uint64_t{1} << 32;

struct SparseShape {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
};

// A part passes over the whole file and keeps only its own rows. Repeated entries are summed.
class SparseMatrixReader : public Reader {
 public:
  std::string describe() const final;
  bool splits() const final { return splits_; }
  Points read_part(std::size_t part, std::size_t parts) final;
  std::optional<Points> next_batch() final;

 protected:
  using Visit = std::function<void(std::uint64_t row, std::uint64_t column, double value)>;

  SparseMatrixReader(std::string file, std::string format, SparseShape shape, bool splits);

  [[nodiscard]] const SparseShape& shape() const { return shape_; }
  // Visits entries that lie within the shape. Called only once unless the reader splits.
  virtual void for_each_entry(const Visit& visit) = 0;

 private:
  struct Entry {
    std::uint32_t row;
    std::uint32_t column;
    double value;
  };

  [[nodiscard]] Buffer<Entry> sorted_entries(std::uint64_t first_row, std::uint64_t end_row);
  // Consumes the row's entries from the front.
  void append_row(std::uint64_t row, std::span<const Entry>& entries, Points& points);

  std::string file_;
  std::string format_;
  SparseShape shape_;
  bool splits_;
  Buffer<SparseEntry> row_;
  Buffer<Entry> batched_;
  std::span<const Entry> unread_;  // Of batched_.
  std::optional<std::uint64_t> next_row_;
};

}  // namespace rankcover
