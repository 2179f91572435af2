// All the shards of a saved index or a data file, indexed and ready for outside queries.
#pragma once

#include "coordinator/job.h"
#include "coordinator/store/holdings.h"
#include "coordinator/store/placement.h"
#include "coordinator/store/scatter.h"
#include "coordinator/zero_rows.h"

namespace rankcover {

// All members but the accessors are collective.
class ShardSet {
 public:
  ShardSet(Transport& transport, Holdings held, Goal goal);

  [[nodiscard]] const Schema& schema() const { return held_.schema; }
  [[nodiscard]] const SharedTables& tables() const { return held_.tables; }
  [[nodiscard]] const Metric& metric() const { return geometry_->metric(); }

  // Each rank brings its own queries, perhaps none, which the metric has prepared.
  [[nodiscard]] NeighborLists answer(const Points& queries);
  // Indexes the rows again in a wider number type, if they need it to be compared with rows read as `kind`.
  void make_room_for(Kind kind);

  // Fills in what the summary says of this rank's shards and their searches.
  void summarize(JobSummary& summary) const;

 private:
  void open();

  Transport& transport_;
  Holdings held_;  // Without its rows, which the shards have.
  Goal goal_;
  std::optional<Geometry> geometry_;
  std::vector<std::unique_ptr<Shard>> shards_;
  std::optional<Scatter> scatter_;
  std::optional<ZeroRows> zero_rows_;
  Work earlier_work_;
};

}  // namespace rankcover
