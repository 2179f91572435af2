// Views of rows in the caller's memory. They must stay unchanged during a call, and need last no longer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "rankcover/objects.h"

namespace rankcover {
inline namespace v0 {

// A type of number, in this processor's byte order.
struct Element {
  char family = 'f';  // As NumPy spells it: 'f'loat, 'i'nteger, 'u'nsigned or 'b'ool.
  std::size_t bytes = 4;

  template <class T>
    requires std::is_arithmetic_v<T>
  static constexpr Element of() {
    if (std::is_floating_point_v<T>) return {'f', sizeof(T)};
    return {std::is_signed_v<T> ? 'i' : 'u', sizeof(T)};
  }
};

// Numbers side by side, from a vector, a span or an array.
struct Numbers {
  const void* first = nullptr;
  std::size_t count = 0;
  Element element{};

  Numbers() = default;
  template <std::ranges::contiguous_range Range>
  Numbers(const Range& range)
      : first(std::ranges::data(range)),
        count(std::ranges::size(range)),
        element(Element::of<std::ranges::range_value_t<Range>>()) {}
};

// A matrix in any layout, such as the coordinates inside an array of structs.
struct DenseRows {
  const void* first = nullptr;
  Element element{};
  std::size_t rows = 0;
  std::size_t columns = 0;
  // In bytes.
  std::ptrdiff_t row_step = 0;
  std::ptrdiff_t column_step = 0;
};

// A matrix in CSR form. A row's entries may come in any order, and repeated ones are summed.
struct SparseRows {
  Numbers offsets{};  // Where each row starts, and the last ends.
  Numbers indices{};
  Numbers values{};
  std::size_t columns = 0;
};

// In UTF-8, for the edit distance.
struct StringRows {
  std::vector<std::string_view> strings{};
};

// Rows{} is no rows, for a rank that has none.
using Rows = std::variant<DenseRows, SparseRows, StringRows, ObjectRows>;

// Row after row. Throws BadInput unless the values fill whole rows.
[[nodiscard]] RANKCOVER_API DenseRows dense(Numbers values, std::size_t columns);

template <std::ranges::input_range Range>
[[nodiscard]] StringRows strings(const Range& range) {
  return {{std::ranges::begin(range), std::ranges::end(range)}};
}

}  // namespace v0
}  // namespace rankcover
