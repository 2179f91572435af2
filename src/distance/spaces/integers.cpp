#include "src/distance/spaces/integers.h"

#include <atomic>

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/transforms.h"
#include "src/distance/spaces/byte_codes.h"

namespace rankcover {

bool has_integer_coordinates(const Points& points, const Frame& frame) {
  if (!frame.verbatim() || !frame.all_axes().periods.empty()) return false;
  if (points.kind() == Kind::kBytes) return true;
  const std::span<const float> values = values_of<float>(points.bytes());
  std::atomic<bool> integers = true;
  parallel_ranges(values.size(), std::size_t{1} << 16, [&](std::size_t begin, std::size_t end) {
    if (integers && !all_integers(values.subspan(begin, end - begin))) integers = false;
  });
  return integers;
}

std::optional<std::vector<float>> find_byte_origin(const Points& points, const Frame& frame) {
  if (!frame.verbatim() || !frame.euclidean() || frame.dimensions() > kMostCodes) return std::nullopt;
  if (points.kind() == Kind::kBytes) return std::vector<float>(frame.dimensions());
  const auto ranges_of = [&](std::span<const Row> rows) {
    return measure_ranges(rows, frame.dimensions(), [&](Row row) { return points.row<float>(row); });
  };
  if (ranges_of(sample_rows(points.size(), 256)).widest() > 255 || !has_integer_coordinates(points, frame)) {
    return std::nullopt;
  }
  Ranges ranges = ranges_of(all_rows(points.size()));
  if (ranges.widest() > 255) return std::nullopt;
  return std::move(ranges.low);
}

}  // namespace rankcover
