#include "coordinator/plan.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "src/core/sampling.h"
#include "src/distance/pivot_chart.h"

namespace rankcover {
namespace {

// Enough rows to cut even shards, within a bounded number of bytes.
std::size_t sample_size(std::size_t ranks, double bytes_per_row) {
  constexpr double kUsualBytes = 1 << 20;
  constexpr double kMostBytes = 1 << 28;
  const double usual = ranks == 1 ? 2048 : std::clamp(kUsualBytes / bytes_per_row, 2048.0, 16384.0);
  return static_cast<std::size_t>(
      std::min(std::max(usual, 256 * static_cast<double>(ranks)), 1 + kMostBytes / bytes_per_row));
}

}  // namespace

Plan::Plan(Transport& transport, const OwnedRows& rows, const Metric& metric, bool project)
    : metric_(metric) {
  std::size_t total_rows = 0;
  std::size_t total_bytes = 0;
  for (const auto& [size, bytes] :
       gather_all(transport, std::pair(rows.ids.size(), rows.points.bytes().size()))) {
    total_rows += size;
    total_bytes += bytes;
  }
  const std::size_t divisor = std::max<std::size_t>(1, total_rows);
  const std::size_t wanted =
      sample_size(transport.size(), 1 + static_cast<double>(total_bytes) / static_cast<double>(divisor));
  sample_ = rows.gather(sample_rows(rows.ids.size(), (wanted * rows.ids.size() + divisor - 1) / divisor));
  if (transport.size() > 1) {
    for (const OwnedRows& part : gather_all(transport, std::exchange(sample_, {}))) sample_.append(part);
  }

  const auto* vector_metric = dynamic_cast<const VectorMetric*>(&metric);
  if (vector_metric == nullptr) {
    pivots_ = std::make_unique<PivotChart>(metric, sample_.points);
    return;
  }
  frame_ = std::make_unique<Frame>(*vector_metric, sample_.points, total_rows);
  // One rank finds the axes for all, since other processors would round them differently.
  PrincipalAxes axes;
  if (project && transport.rank() == 0)
    axes = find_principal_axes(*frame_, sample_.points, total_rows).value_or(axes);
  axes = broadcast(transport, axes);
  if (axes.count != 0) projection_ = std::make_unique<Projection>(*frame_, std::move(axes));
}

const Chart& Plan::chart() const {
  if (projection_) return *projection_;
  return frame_ ? *frame_ : *pivots_;
}

}  // namespace rankcover
