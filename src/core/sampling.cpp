#include "src/core/sampling.h"

#include <numeric>

namespace rankcover {

Buffer<Row> all_rows(std::size_t count) {
  Buffer<Row> rows(count);
  std::iota(rows.begin(), rows.end(), Row{0});
  return rows;
}

Buffer<Row> sample_rows(std::size_t count, std::size_t wanted) {
  if (wanted >= count) return all_rows(count);
  Buffer<Row> rows(wanted);
  for (std::size_t i = 0; i < wanted; ++i) {
    const std::size_t begin = i * count / wanted;
    const std::size_t end = (i + 1) * count / wanted;
    rows[i] = static_cast<Row>(begin + scramble(i) % (end - begin));
  }
  return rows;
}

}  // namespace rankcover
