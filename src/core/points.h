// Rows of any kind of data, as bytes, so that moving, sampling and hashing them is written once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "src/core/buffer.h"
#include "src/core/neighbor.h"
#include "src/core/prefetch.h"

namespace rankcover {

// The dense kinds come first, narrowest to widest.
enum class Kind : std::uint8_t {
  kBytes,    // std::uint8_t per column
  kFloats,   // float per column
  kDoubles,  // double per column
  kBits,     // std::uint64_t per 64 columns, unused bits zero
  kSparse,   // SparseEntry per non-zero value, by ascending column
  kText,     // char32_t per character
};

struct SparseEntry {
  std::uint64_t column;
  double value;
};

// Readers refuse larger values, so that no sum of squares overflows float64.
inline constexpr double kLargestValue = 1e150;
inline constexpr std::size_t kMostDenseColumns = std::size_t{1} << 20;

[[nodiscard]] constexpr bool is_dense(Kind kind) { return kind <= Kind::kDoubles; }
[[nodiscard]] constexpr bool is_ragged(Kind kind) { return kind >= Kind::kSparse; }
[[nodiscard]] std::string_view name_of(Kind kind);

using RowBytes = std::span<const std::byte>;

template <class T>
[[nodiscard]] std::span<const T> values_of(RowBytes row) {
  return {reinterpret_cast<const T*>(row.data()), row.size() / sizeof(T)};
}

// Calls `visitor` with a value of the dense kind's element type.
template <class Visitor>
decltype(auto) visit_dense(Kind kind, Visitor&& visitor) {
  if (kind == Kind::kBytes) return visitor(std::uint8_t{});
  if (kind == Kind::kFloats) return visitor(float{});
  return visitor(double{});
}

class Points {
 public:
  Points() = default;
  // `rows` uninitialised rows of a fixed-width kind, or no rows of a ragged one.
  Points(Kind kind, std::size_t columns, std::size_t rows = 0);
  // Float32 or float64 rows that outlive the points and their copies. Any change copies them first.
  [[nodiscard]] static Points borrow(Kind kind, std::size_t columns, RowBytes rows);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] RowBytes bytes() const { return borrowed_.empty() ? RowBytes(bytes_) : borrowed_; }

  [[nodiscard]] RowBytes operator[](std::size_t row) const {
    if (is_ragged(kind_)) return {bytes_.data() + offsets_[row], offsets_[row + 1] - offsets_[row]};
    return {bytes().data() + row * stride_, stride_};
  }
  template <class T>
  [[nodiscard]] std::span<const T> row(std::size_t row) const {
    return values_of<T>((*this)[row]);
  }
  // All values, row after row.
  template <class T>
  [[nodiscard]] std::span<T> values() {
    own();
    return {reinterpret_cast<T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }
  void prefetch(std::size_t row) const {
    const RowBytes bytes = (*this)[row];
    for (std::size_t at = 0; at < bytes.size(); at += 64) fetch_early(bytes.data() + at);
    fetch_early(bytes.data() + bytes.size());
  }

  void reserve(std::size_t rows);
  // Fixed-width kinds only. New rows are uninitialised.
  void resize(std::size_t rows);
  void push_back(RowBytes row);
  // Dense rows of different number types meet in the wider one; sparse rows in the larger column count.
  void append(const Points& other);
  // Converts to a dense kind that is at least as wide, or raises a sparse column count.
  void widen(Kind kind, std::size_t columns);
  [[nodiscard]] Points gather(std::span<const Row> rows) const;

  template <class Archive>
  void serialize(Archive& archive) {
    own();
    archive(kind_, columns_, stride_, size_, bytes_, offsets_);
  }

 private:
  void own() {
    if (!borrowed_.empty()) reserve(size_);
  }

  Kind kind_ = Kind::kBytes;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  std::size_t size_ = 0;
  Bytes bytes_;
  RowBytes borrowed_;
  Buffer<std::uint64_t> offsets_{0};
};

}  // namespace rankcover
