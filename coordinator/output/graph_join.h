// Making a graph symmetric. Each edge goes to the ranks that own its two ends, which then merge it with its
// reverse, so that no rank holds more than its share.
#pragma once

#include <functional>

#include "coordinator/output/edge_buckets.h"
#include "coordinator/transport.h"
#include "src/io/graph_writer.h"

namespace rankcover {

struct JoinRule {
  bool mutual = false;  // An edge stays only if its reverse is there too.
  Layer layer = Layer::kDistances;
  bool each_edge_once = false;  // As in GraphTraits.
};

// All members are collective.
class GraphJoin {
 public:
  static constexpr std::size_t kMostHeld = std::size_t{1} << 20;

  // Overflow goes beside the target's path.
  GraphJoin(Transport& transport, const JoinRule& rule, const GraphTarget& target);

  // The lists hold distances. For the layer of weights, they lack the row itself.
  void add(std::span<const GraphBatch> batches);
  // Gives all rows in order, in rounds of some batches for each rank.
  void drain(const std::function<void(std::span<GraphBatch>)>& take);

 private:
  // A bucket is a range of ids. Each rank owns `threads_` consecutive ones in every round.
  [[nodiscard]] std::size_t owner_of(Id row) const {
    return row / bucket_rows_ / threads_ % transport_.size();
  }
  [[nodiscard]] std::size_t own_bucket_of(Id row) const;
  void merge(const Buffer<Edge>& edges, std::size_t rows, GraphBatch& out) const;
  void merge_row(Id row, std::span<Neighbor> ends, NeighborLists& out) const;

  Transport& transport_;
  JoinRule rule_;
  std::uint64_t rows_;
  std::size_t threads_;
  std::uint64_t bucket_rows_;
  std::size_t rounds_;
  EdgeBuckets buckets_;
};

}  // namespace rankcover
