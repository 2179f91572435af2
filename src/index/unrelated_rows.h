// The nearest of the sparse rows that share no column with a query, which inverted lists never reach.
#pragma once

#include "src/distance/spaces/sparse_space.h"
#include "src/index/collector.h"

namespace rankcover {

class UnrelatedRows {
 public:
  // `terms` holds each row's term, and outlives this.
  UnrelatedRows(const SparseSpace& space, const float* terms);

  // Offers every such row that can be in the lane's answer, and few others, even where most of them tie.
  void offer(Collector& collector, std::size_t lane) const;

 private:
  const SparseSpace& space_;
  const float* terms_;
  Buffer<Row> rows_;              // By bulk, then by row.
  Buffer<std::size_t> run_ends_;  // Of the runs of equal bulk.
};

}  // namespace rankcover
