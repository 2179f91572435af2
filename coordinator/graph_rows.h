// From a shard's answers to rows of the graph: zero rows join, and each row itself leaves or moves to the
// front.
#pragma once

#include "coordinator/zero_rows.h"

namespace rankcover {

// Some rows of the graph, by ascending id.
struct GraphRows {
  Buffer<Id> ids;
  NeighborLists lists;

  void clear() {
    ids.clear();
    lists.clear();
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

// Replaces `out` with all the parts' lists in id order. The ids are consecutive from `first`.
void interleave(std::span<const GraphRows> parts, Id first, NeighborLists& out);

}  // namespace rankcover
