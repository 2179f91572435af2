// All the shards of a saved index or a data file, indexed and ready for outside queries.
#pragma once

#include "coordinator/accuracy/recall_watch.h"
#include "coordinator/job.h"
#include "coordinator/store/holdings.h"
#include "coordinator/store/placement.h"
#include "coordinator/store/scatter.h"
#include "coordinator/zero_rows.h"

namespace rankcover {

// All members but the accessors are collective.
class ShardSet {
 public:
  // The schema's search says what is sought. `may_approximate` lets `auto` choose an approximate index.
  ShardSet(Transport& transport, Holdings held, bool may_approximate);

  // Settles the effort of an approximate index on stored rows. From then on a RecallWatch follows the
  // queries.
  void calibrate_effort(std::uint64_t queries_at_hand = 0);

  [[nodiscard]] const Schema& schema() const { return held_.schema; }
  [[nodiscard]] const SharedTables& tables() const { return held_.tables; }
  [[nodiscard]] const Metric& metric() const { return geometry_->metric(); }
  [[nodiscard]] std::span<const std::unique_ptr<Shard>> shards() const { return shards_; }

  [[nodiscard]] const Geometry& geometry() const { return *geometry_; }
  // Whether this rank has the row.
  [[nodiscard]] bool holds(Id id) const;
  // All from which these shards can be opened again.
  [[nodiscard]] Holdings copy_holdings() const;

  // Aims and calibrates for a request that differs from the schema's only in its goal and accuracy.
  void search_for(const SearchRequest& search);
  // Later answers are for this goal.
  void aim(Goal goal);
  // Each rank brings its own queries, perhaps none, which the metric has prepared.
  [[nodiscard]] NeighborLists answer(const Points& queries);
  // Indexes the rows again in a wider number type, if they need it to be compared with rows read as `kind`.
  void make_room_for(Kind kind);

  // Fills in what the summary says of this rank's shards and their searches.
  void summarize(JobSummary& summary) const;

 private:
  void open(bool may_approximate);
  [[nodiscard]] std::vector<Shard*> own_shards() const;
  [[nodiscard]] std::uint64_t fallback_rows() const;

  Transport& transport_;
  Holdings held_;  // Without its rows, which the shards have.
  Goal goal_;
  std::optional<Geometry> geometry_;
  std::vector<std::unique_ptr<Shard>> shards_;
  std::optional<Scatter> scatter_;
  std::optional<ZeroRows> zero_rows_;
  double most_cycles_ = kInfinity;  // If `auto` chose an approximate index.
  std::optional<RecallWatch> watch_;
  Work earlier_work_;
  std::uint64_t trial_fallback_rows_ = 0;
};

}  // namespace rankcover
