#include "coordinator/plan.h"

#include "coordinator/collectives.h"
#include "src/core/sampling.h"
#include "src/distance/pivot_chart.h"

namespace rankcover {

std::size_t sample_size(std::size_t regions, std::uint64_t rows, std::uint64_t bytes) {
  constexpr double kUsualBytes = 1 << 20;
  constexpr double kMostBytes = 1 << 28;
  const double bytes_per_row =
      1 + static_cast<double>(bytes) / static_cast<double>(std::max<std::uint64_t>(1, rows));
  const double usual = regions == 1 ? 2048 : std::clamp(kUsualBytes / bytes_per_row, 2048.0, 16384.0);
  return static_cast<std::size_t>(
      std::min(std::max(usual, 256 * static_cast<double>(regions)), 1 + kMostBytes / bytes_per_row));
}

OwnedRows draw_sample(Transport& transport, const OwnedRows& rows, std::size_t regions) {
  const std::uint64_t total = std::max<std::uint64_t>(1, sum_over_ranks(transport, rows.ids.size()));
  const std::size_t wanted =
      sample_size(regions, total, sum_over_ranks(transport, rows.points.bytes().size()));
  OwnedRows sample =
      rows.gather(sample_rows(rows.ids.size(), (wanted * rows.ids.size() + total - 1) / total));
  if (transport.size() > 1) {
    for (const OwnedRows& part : gather_all(transport, std::exchange(sample, {}))) sample.append(part);
  }
  return sample;
}

// A graph's partition draws samples of its own, so this one need not grow with the ranks.
Plan::Plan(Transport& transport, const OwnedRows& rows, const Metric& metric, bool project)
    : Plan{metric, draw_sample(transport, rows, std::min<std::size_t>(2, transport.size())),
           sum_over_ranks(transport, rows.ids.size())} {
  if (project) find_axes(transport);
}

Plan::Plan(const Metric& metric, OwnedRows sample, std::uint64_t total_rows)
    : metric_(metric), sample_(std::move(sample)), total_rows_(total_rows) {
  if (const auto* vector_metric = dynamic_cast<const VectorMetric*>(&metric)) {
    frame_ = std::make_unique<Frame>(*vector_metric, sample_.points, total_rows);
  } else {
    pivots_ = std::make_unique<PivotChart>(metric, sample_.points);
  }
}

// One rank finds the axes for all, since other processors would round them differently.
void Plan::find_axes(Transport& transport) {
  if (!frame_) return;
  PrincipalAxes axes;
  if (transport.rank() == 0) axes = find_principal_axes(*frame_, sample_.points, total_rows_).value_or(axes);
  project(broadcast(transport, axes));
}

void Plan::project(PrincipalAxes axes) {
  axes_ = std::move(axes);
  if (axes_.count != 0) projection_ = std::make_unique<Projection>(*frame_, axes_);
}

const Chart& Plan::chart() const {
  if (projection_) return *projection_;
  return frame_ ? *frame_ : *pivots_;
}

}  // namespace rankcover
