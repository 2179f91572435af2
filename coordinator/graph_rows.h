// From a shard's answers to rows of the graph: zero rows join, and each row itself leaves or moves to the
// front.
#pragma once

#include "coordinator/zero_rows.h"
#include "src/io/graph_writer.h"

namespace rankcover {

// Some rows of the graph. Except from stream_rows(), their ids ascend.
struct GraphRows {
  Buffer<Id> ids;
  NeighborLists lists;

  void clear() {
    ids.clear();
    lists.clear();
  }
  // For copying lists to scattered places: `expect(id)` comes a few rows before `take(id, list)`.
  template <class Expect, class Take>
  void for_each_list(const Expect& expect, const Take& take) const {
    constexpr std::size_t kAhead = 6;
    for (std::size_t row = 0; row < ids.size() + kAhead; ++row) {
      if (row < ids.size()) expect(ids[row]);
      if (row >= kAhead) take(ids[row - kAhead], lists[row - kAhead]);
    }
  }
  template <class Archive>
  void serialize(Archive& archive) {
    archive(ids, lists);
  }
};

// The answers hold one neighbour more than wanted, unless the row itself is wanted too.
struct GraphRowSource {
  const Shard& shard;
  const Answers& answers;
  const ZeroRows& zero_rows;
  bool include_self;

  // Replaces `out` with this rank's rows whose ids are in [begin, end).
  void collect(Id begin, Id end, GraphRows& out) const;
};

// Called from several threads, with rows in no order.
using TakeRows = std::function<void(const GraphRows&)>;

// Searches a shard that holds every row once and no zero rows, so that each list is final when it is found.
void stream_rows(Shard& shard, bool include_self, const TakeRows& take,
                 const std::function<void(double)>& report);

struct IdSpan {
  Id begin = 0;
  Id end = 0;
};

// A batch of so many stays in the cache on its way to the file.
inline constexpr std::size_t kCachedEdges = 1 << 15;

// Both are collective.

// How many of the rows with ids in [begin, end) a thread should handle at once.
[[nodiscard]] std::size_t rows_per_batch(Transport& transport, const GraphRowSource& source, Id begin, Id end,
                                         std::size_t most_edges);
// Fills each rank's batches with the rows that `range_of(rank, batch)` names, from whichever ranks have them.
// All ranks have the same number of batches.
void fetch_rows(Transport& transport, const GraphRowSource& source,
                const std::function<IdSpan(std::size_t, std::size_t)>& range_of,
                std::span<GraphBatch> batches);

}  // namespace rankcover
