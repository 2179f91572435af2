// Sparse matrices as SciPy holds them, in three arrays.
#pragma once

#include <memory>

#include "src/io/input/sparse_matrix_reader.h"
#include "src/io/input/stored_array.h"

namespace rankcover {

struct SparseArrays {
  enum class Storage : std::uint8_t {
    kByRow,        // `outer` has where each row starts, and the last ends.
    kByColumn,     // The same for columns.
    kByRowLength,  // `outer` has each row's length.
    kByEntry,      // `outer` has each entry's row.
  };

  Storage storage;
  SparseShape shape;
  StoredArray outer;
  StoredArray inner;
  std::optional<StoredArray> values{};  // Or else all are 1.
};

[[nodiscard]] std::unique_ptr<Reader> open_sparse_arrays(const std::string& file, std::string format,
                                                         SparseArrays arrays, bool splits);

}  // namespace rankcover
