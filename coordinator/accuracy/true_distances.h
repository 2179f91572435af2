// The reference distances of lists that name rows on any rank.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

// Both members are collective. The arguments of the first outlive it.
class TrueDistances {
 public:
  // The ranks' rows hold every id from 0 once.
  TrueDistances(Transport& transport, const Metric& metric, const OwnedRows& rows);

  // Fills in the distances of one list for each of this rank's queries.
  void fill(const Points& queries, NeighborLists& lists) const;

 private:
  Transport& transport_;
  const Metric& metric_;
  const OwnedRows& rows_;
  std::vector<std::pair<Id, std::size_t>> runs_;  // Where consecutive ids begin, and their rank.
};

}  // namespace rankcover
