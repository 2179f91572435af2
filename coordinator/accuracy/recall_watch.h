// Keeping an approximate index at its recall on queries, which may be unlike the rows it was calibrated on.
#pragma once

#include "coordinator/accuracy/calibration.h"
#include "coordinator/job.h"

namespace rankcover {

class RecallWatch {
 public:
  static constexpr std::uint64_t kFewestToJudge = 64;

  // Until enough queries have come, the recall is that of the stored rows, if it was measured.
  explicit RecallWatch(std::optional<Accuracy> of_stored_rows) : measured_(of_stored_rows) {}

  // Collective, for each batch of queries. Now and again it measures their recall, and raises the goal's
  // effort if they need it.
  void observe(Transport& transport, std::span<Shard* const> shards, Goal& goal, const SearchRequest& request,
               const Points& queries);
  // For when later queries will be of another number type.
  void forget_queries() { recent_ = {}; }

  void summarize(JobSummary& summary) const;

 private:
  std::optional<Accuracy> measured_;
  Points recent_;  // This rank's queries, while they are too few to judge by.
  std::uint64_t seen_ = 0;
  std::uint64_t next_check_ = kFewestToJudge;
  bool checked_ = false;
};

}  // namespace rankcover
