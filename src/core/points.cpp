#include "src/core/points.h"

#include <algorithm>
#include <array>
#include <utility>

namespace rankcover {
namespace {

std::size_t row_stride(Kind kind, std::size_t columns) {
  if (is_ragged(kind)) return 0;
  if (kind == Kind::kBits) return (columns + 63) / 64 * sizeof(std::uint64_t);
  return columns * visit_dense(kind, [](auto value) { return sizeof(value); });
}

void extend(Bytes& bytes, RowBytes more) {
  const std::size_t start = bytes.size();
  bytes.resize(start + more.size());
  std::copy(more.begin(), more.end(), bytes.data() + start);
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::array kNames{"uint8", "float32", "float64", "bits", "sparse", "strings"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Points::Points(Kind kind, std::size_t columns, std::size_t rows)
    : kind_(kind),
      columns_(columns),
      stride_(row_stride(kind, columns)),
      size_(rows),
      bytes_(rows * stride_) {}

Points Points::borrow(Kind kind, std::size_t columns, RowBytes rows) {
  Points points(kind, columns);
  points.size_ = rows.size() / points.stride_;
  points.borrowed_ = rows;
  return points;
}

void Points::reserve(std::size_t rows) {
  bytes_.reserve(rows * stride_);
  extend(bytes_, std::exchange(borrowed_, {}));
}

void Points::resize(std::size_t rows) {
  own();
  size_ = rows;
  bytes_.resize(rows * stride_);
}

void Points::push_back(RowBytes row) {
  own();
  extend(bytes_, row);
  if (is_ragged(kind_)) offsets_.push_back(bytes_.size());
  ++size_;
}

void Points::append(const Points& other) {
  widen(std::max(kind_, other.kind_), std::max(columns_, other.columns_));
  own();
  Points widened;
  if (other.kind_ != kind_) {
    widened = other;
    widened.widen(kind_, columns_);
  }
  const Points& source = other.kind_ == kind_ ? other : widened;
  for (const std::uint64_t end : std::span(source.offsets_).subspan(1))
    offsets_.push_back(bytes_.size() + end);
  extend(bytes_, source.bytes());
  size_ += source.size_;
}

void Points::widen(Kind kind, std::size_t columns) {
  if (kind == kind_ && columns == columns_) return;
  if (size_ == 0) {
    *this = Points(kind, columns);
  } else if (is_ragged(kind_)) {
    columns_ = columns;
  } else {
    Points wider(kind, columns, size_);
    visit_dense(kind_, [&]<class From>(From) {
      visit_dense(kind, [&]<class To>(To) {
        std::ranges::transform(values_of<From>(bytes()), wider.values<To>().begin(),
                               [](From value) { return static_cast<To>(value); });
      });
    });
    *this = std::move(wider);
  }
}

Points Points::gather(std::span<const Row> rows) const {
  constexpr std::size_t kAhead = 8;
  Points gathered(kind_, columns_, is_ragged(kind_) ? 0 : rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + kAhead < rows.size()) prefetch(rows[i + kAhead]);
    if (is_ragged(kind_)) {
      gathered.push_back((*this)[rows[i]]);
    } else {
      std::copy_n((*this)[rows[i]].data(), stride_, gathered.bytes_.data() + i * stride_);
    }
  }
  return gathered;
}

}  // namespace rankcover
