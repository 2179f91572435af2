// Rows from a caller's memory, checked and stored as the readers of files do.
#pragma once

#include "src/io/input/stored_array.h"

namespace rankcover {

struct MatrixInMemory {
  const char* first;
  NumberType type;
  std::size_t rows;
  std::size_t columns;
  // In bytes.
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step;
};

enum class Keeping : std::uint8_t { kCopy, kBorrowIfAlike };

// In the narrowest kind that loses nothing. `name` is for messages.
[[nodiscard]] Points take_matrix(const std::string& name, const MatrixInMemory& matrix, Keeping keeping);

// The values are not copied.
[[nodiscard]] StoredArray array_in_memory(const std::string& name, const char* first, NumberType type,
                                          std::size_t count);

}  // namespace rankcover
