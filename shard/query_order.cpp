#include "shard/query_order.h"

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/columns.h"

namespace rankcover {
namespace {

// Cuts at a sample's median, on the axis where the sample spreads most, until the parts are less than a
// packet. The depth is limited, since ties can make the cuts lopsided.
void arrange(const ColumnRange& range, std::size_t depth) {
  constexpr std::size_t kSampled = 15;
  if (range.size <= kLanes / 2 || depth == 0) return;
  const std::size_t step = range.size / kSampled;
  std::pair<float, std::size_t> widest{0, 0};
  for (std::size_t axis = 0; axis < range.count; ++axis) {
    const float* values = range.values + axis * range.stride;
    float spread = 0;
    for (std::size_t i = 1; i < kSampled; ++i) spread += std::abs(values[i * step] - values[(i - 1) * step]);
    widest = std::max(widest, {spread, axis});
  }
  std::array<float, kSampled> sample;
  for (std::size_t i = 0; i < kSampled; ++i)
    sample[i] = range.values[widest.second * range.stride + i * step];
  std::ranges::nth_element(sample, sample.begin() + kSampled / 2);
  float cut = sample[kSampled / 2];
  if (cut == std::ranges::max(sample)) cut = std::ranges::min(sample);
  std::size_t low = split_columns(range, widest.second, cut);
  if (low == range.size) low /= 2;
  arrange({range.values, range.stride, range.count, range.rows, low}, depth - 1);
  arrange({range.values + low, range.stride, range.count, range.rows + low, range.size - low}, depth - 1);
}

}  // namespace

Buffer<Row> in_compact_packets(const Chart& chart, const Points& queries) {
  Buffer<Row> order = all_rows(queries.size());
  const std::size_t axes = chart.axes().count;
  if (order.size() <= kLanes || axes == 0) return order;
  const std::size_t stride = round_up(order.size(), kLanes) + kVector;
  Buffer<float> columns(axes * stride);
  parallel_ranges(order.size(), kLanes, [&](std::size_t begin, std::size_t end) {
    chart.locate(queries, {&order[begin], end - begin}, Role::kQuery, &columns[begin], stride, nullptr);
  });
  arrange({columns.data(), stride, axes, order.data(), order.size()}, 64);
  return order;
}

}  // namespace rankcover
