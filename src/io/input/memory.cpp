#include "src/io/input/memory.h"

#include <array>
#include <cmath>
#include <utility>

#include "src/core/error.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

void check_type(const std::string& name, NumberType type) {
  if (!type.supported()) throw InputError("{}: {} values are not supported; use float64", name, type.name());
}

template <std::size_t kBytes>
void pack_values(const MatrixInMemory& matrix, const char* row, std::size_t rows, char* out) {
  for (; rows > 0; --rows, row += matrix.row_step) {
    const char* value = row;
    for (std::size_t column = 0; column < matrix.columns;
         ++column, value += matrix.column_step, out += kBytes)
      std::memcpy(out, value, kBytes);
  }
}

bool is_packed(const MatrixInMemory& matrix) {
  const std::size_t bytes = matrix.type.bytes;
  return std::cmp_equal(matrix.column_step, bytes) &&
         std::cmp_equal(matrix.row_step, matrix.columns * bytes) &&
         reinterpret_cast<std::uintptr_t>(matrix.first) % bytes == 0;
}

// Some rows side by side and aligned, in `spare` unless they are so already.
const char* packed_rows(const MatrixInMemory& matrix, std::size_t begin, std::size_t end,
                        Buffer<char>& spare) {
  const char* first = matrix.first + static_cast<std::ptrdiff_t>(begin) * matrix.row_step;
  const std::size_t bytes = matrix.type.bytes;
  if (is_packed(matrix)) return first;
  spare.resize((end - begin) * matrix.columns * bytes);
  constexpr std::array kPackers{pack_values<1>, pack_values<2>, pack_values<4>, pack_values<8>};
  kPackers.at(static_cast<std::size_t>(std::countr_zero(bytes)))(matrix, first, end - begin, spare.data());
  return spare.data();
}

// Each wrong guess costs fill_narrowest() an exception, which is much of the time for a few rows.
Kind kind_of_first_value(const MatrixInMemory& matrix) {
  double value = 0;
  if (matrix.rows != 0) decode_numbers(matrix.type, matrix.first, {&value, 1});
  if (value >= 0 && value <= 255 && value == std::floor(value)) return Kind::kBytes;
  return static_cast<float>(value) == value ? Kind::kFloats : Kind::kDoubles;
}

}  // namespace

Points take_matrix(const std::string& name, const MatrixInMemory& matrix, Keeping keeping) {
  check_type(name, matrix.type);
  const std::size_t columns = matrix.columns;
  if (matrix.rows == 0 && columns == 0) return {};
  if (columns == 0 || columns > kMostDenseColumns)
    throw InputError("{}: a row has from 1 to {} columns, not {}", name, kMostDenseColumns, columns);
  std::vector<std::pair<Buffer<char>, Buffer<double>>> scratch(thread_count());
  const std::size_t grain = 1 + kPieceBytes / (columns * sizeof(double));
  return fill_narrowest(kind_of_first_value(matrix), columns, matrix.rows, [&](Points& points) {
    // Kernels read past the end of a row of bytes.
    const bool borrowing = keeping == Keeping::kBorrowIfAlike && points.kind() != Kind::kBytes &&
                           matrix.type == type_of(points.kind()) && is_packed(matrix);
    if (borrowing)
      points = Points::borrow(points.kind(), columns,
                              std::as_bytes(std::span(matrix.first, points.bytes().size())));
    parallel_ranges(matrix.rows, grain, [&](std::size_t begin, std::size_t end) {
      auto& [spare, decoded] = scratch[thread_number()];
      const char* packed = packed_rows(matrix, begin, end, spare);
      const std::size_t count = (end - begin) * columns;
      const auto store = [&]<class T>(const T* first) {
        const std::span values(first, count);
        if (const auto at = find_unusable(values)) {
          throw InputError("{}[{}, {}]: {}", name, begin + *at / columns, *at % columns,
                           why_unusable(values[*at], matrix.type));
        }
        if (!borrowing) store_rows(values, points, begin);
      };
      if (matrix.type == kUint8) {
        std::copy_n(packed, count, points.values<char>().data() + begin * columns);
      } else if (matrix.type == kFloat32) {
        store(reinterpret_cast<const float*>(packed));
      } else if (matrix.type == kFloat64) {
        store(reinterpret_cast<const double*>(packed));
      } else {
        decoded.resize(count);
        decode_numbers(matrix.type, packed, decoded);
        store(decoded.data());
      }
    });
  });
}

StoredArray array_in_memory(const std::string& name, const char* first, NumberType type, std::size_t count) {
  check_type(name, type);
  const auto read_at = [first](std::uint64_t offset, std::span<char> out) {
    std::copy_n(first + offset, out.size(), out.data());
  };
  return {[=] { return Source(name, count * type.bytes, read_at); }, type, {count}};
}

}  // namespace rankcover
