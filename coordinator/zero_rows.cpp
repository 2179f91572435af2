#include "coordinator/zero_rows.h"

#include <numeric>

#include "coordinator/collectives.h"

namespace rankcover {

ZeroRows::ZeroRows(Transport& transport, OwnedRows& rows, const Metric& metric, Goal goal,
                   std::uint64_t total_rows) {
  if (!metric.zero_row_distance()) return;
  distance_ = *metric.zero_row_distance();
  std::vector<Row> others;
  for (Row row = 0; row < rows.ids.size(); ++row) {
    metric.is_zero_row(rows.points[row]) ? own_.push_back(rows.ids[row]) : others.push_back(row);
  }
  if (!own_.empty()) rows = rows.gather(others);
  const std::vector<std::size_t> counts = gather_all(transport, own_.size());
  total_ = std::reduce(counts.begin(), counts.end());
  if (total_ == 0 || distance_ > goal.radius) return;

  const std::vector<Id> first(own_.data(), own_.data() + std::min(own_.size(), goal.count));
  for (const std::vector<Id>& ids : gather_all(transport, first)) {
    for (const Id id : ids) as_neighbors_.push_back({distance_, id});
  }
  std::ranges::sort(as_neighbors_);
  as_neighbors_.resize(std::min(as_neighbors_.size(), goal.count));
  for (Id id = 0; id < std::min<std::uint64_t>(total_rows, goal.count); ++id)
    answer_.push_back({distance_, id});
}

}  // namespace rankcover
