// Comparing each query of a batch with the rows of its own few buckets. Going bucket by bucket fills the
// packets, however different the queries' paths are.
#pragma once

#include <functional>

#include "src/distance/query_set.h"
#include "src/index/approximate/lists.h"
#include "src/index/approximate/near_lists.h"

namespace rankcover {

// Runs `run(begin, end, work)` over [0, count) in pieces of `grain`, on all threads. The work is summed in an
// order that does not depend on them.
Work sum_work(std::size_t count, std::size_t grain,
              const std::function<void(std::size_t, std::size_t, Work&)>& run);

// Buckets that are kept as tiles.
struct PackedBuckets {
  PackedBuckets(const Space& space, const RowLists& members);

  std::vector<std::size_t> first_tiles;  // One more than there are buckets.
  std::unique_ptr<Tiles> tiles;
};

// `visitors` holds each bucket's queries. What they meet is offered to their lists.
Work visit_buckets(const QuerySet& queries, const RowLists& visitors, const PackedBuckets& buckets,
                   NearLists& lists);
// The same for buckets that are packed only for the visit. The lists get each row plus `first_row`.
Work visit_buckets(const QuerySet& queries, const RowLists& visitors, const RowLists& members,
                   NearLists& lists, Row first_row = 0);

// Compares one query with scattered rows.
void visit_rows(const QuerySet& queries, std::size_t query, std::span<const Row> rows, NearLists& lists,
                Work& work, Row first_row = 0);

// Takes out, without a branch, nearly all rows that came before, and the first `known`, which only serve to
// take out others. The few repeats that stay cost a comparison each.
void drop_most_repeats(Buffer<Row>& rows, std::size_t known = 0);

// The rough cost of bringing a query to a bucket and taking its finds away.
[[nodiscard]] double visit_cycles(const Space& space);

}  // namespace rankcover
