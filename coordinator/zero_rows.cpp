#include "coordinator/zero_rows.h"

#include <numeric>

#include "coordinator/collectives.h"

namespace rankcover {

std::vector<Id> take_zero_rows(OwnedRows& rows, const Metric& metric) {
  std::vector<Id> ids;
  if (!metric.zero_row_distance()) return ids;
  std::vector<Row> others;
  for (Row row = 0; row < rows.ids.size(); ++row) {
    metric.is_zero_row(rows.points[row]) ? ids.push_back(rows.ids[row]) : others.push_back(row);
  }
  if (!ids.empty()) rows.keep(others);
  return ids;
}

ZeroRows::ZeroRows(Transport& transport, OwnedRows& rows, const Metric& metric, Goal goal,
                   std::uint64_t total_rows)
    : own_(take_zero_rows(rows, metric)) {
  if (!metric.zero_row_distance()) return;
  distance_ = *metric.zero_row_distance();
  share(transport, goal);
  if (as_neighbors_.empty()) return;
  for (Id id = 0; id < std::min<std::uint64_t>(total_rows, goal.count); ++id)
    answer_.push_back({distance_, id});
}

ZeroRows::ZeroRows(Transport& transport, std::vector<Id> own, std::span<const std::span<const Id>> others,
                   const Metric& metric, Goal goal)
    : own_(std::move(own)) {
  if (!metric.zero_row_distance()) return;
  distance_ = *metric.zero_row_distance();
  share(transport, goal);
  std::vector<std::span<const Id>> runs(others.begin(), others.end());
  runs.emplace_back(own_);
  answer_ = first_of_all(transport, runs, goal);
}

void ZeroRows::share(Transport& transport, Goal goal) {
  const std::vector<std::size_t> counts = gather_all(transport, own_.size());
  total_ = std::reduce(counts.begin(), counts.end());
  if (total_ != 0) as_neighbors_ = first_of_all(transport, std::array{std::span<const Id>(own_)}, goal);
}

std::vector<Neighbor> ZeroRows::first_of_all(Transport& transport, std::span<const std::span<const Id>> runs,
                                             Goal goal) const {
  std::vector<Neighbor> neighbors;
  if (distance_ > goal.radius) return neighbors;
  std::vector<Id> first;
  for (const std::span<const Id> run : runs)
    first.insert(first.end(), run.data(), run.data() + std::min(run.size(), goal.count));
  for (const std::vector<Id>& ids : gather_all(transport, first)) {
    for (const Id id : ids) neighbors.push_back({distance_, id});
  }
  std::ranges::sort(neighbors);
  neighbors.resize(std::min(neighbors.size(), goal.count));
  return neighbors;
}

}  // namespace rankcover
