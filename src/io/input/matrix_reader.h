// The reader of every binary dense format: they differ only in their headers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "src/io/input/numbers.h"
#include "src/io/input/source.h"
#include "src/io/reader.h"

namespace rankcover {

struct MatrixLayout {
  std::string format;
  NumberType type;
  std::optional<std::uint64_t> rows;  // Absent if each row starts with its length, and rows run to the end.
  std::uint64_t columns;
  bool column_major = false;
};

// The values start at the source's position.
[[nodiscard]] std::unique_ptr<Reader> open_matrix(Source source, MatrixLayout layout,
                                                  const ReadOptions& options);

// The product of an array's sizes, or the largest integer if that overflows.
[[nodiscard]] std::uint64_t element_count(std::span<const std::uint64_t> sizes);

// Consumes the next bytes of a header. The result is valid until the source is used again.
[[nodiscard]] std::string_view take_header(Source& source, std::size_t bytes);

}  // namespace rankcover
