#include "coordinator/output/graph_join.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "coordinator/output/weights.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

// Buckets that fit in the cache, unless there would be so many that each gets only crumbs of an overflow.
std::uint64_t rows_per_bucket(const GraphShape& shape, std::size_t ranks) {
  constexpr std::uint64_t kEdgesEach = 1 << 14;
  constexpr std::uint64_t kMostBuckets = 1 << 10;
  constexpr std::uint64_t kGuessForRadius = 128;
  return 1 +
         std::max(kEdgesEach / (1 + shape.k.value_or(kGuessForRadius)), *shape.rows / ranks / kMostBuckets);
}

}  // namespace

GraphJoin::GraphJoin(Transport& transport, const JoinRule& rule, const GraphTarget& target)
    : transport_(transport),
      rule_(rule),
      rows_(*target.shape.rows),
      threads_(most_over_ranks(transport, thread_count())),
      bucket_rows_(rows_per_bucket(target.shape, transport.size())),
      rounds_(1 + rows_ / (bucket_rows_ * threads_ * transport.size())),
      buckets_(rounds_ * threads_,
               is_standard_output(target.path) ? std::filesystem::temp_directory_path() / "rankcover"
                                               : target.path,
               kMostHeld) {}

std::size_t GraphJoin::own_bucket_of(Id row) const {
  const std::uint64_t bucket = row / bucket_rows_;
  return bucket / (threads_ * transport_.size()) * threads_ + bucket % threads_;
}

void GraphJoin::add(std::span<const GraphBatch> batches) {
  // By rank and then by batch.
  std::vector<std::vector<std::vector<Edge>>> parts(transport_.size(),
                                                    std::vector<std::vector<Edge>>(batches.size()));
  parallel_for(batches.size(), [&](std::size_t i) {
    std::vector<Neighbor> list;
    for (std::size_t at = 0; at < batches[i].lists.size(); ++at) {
      const Id row = batches[i].first_row + at;
      std::vector<Edge>& home = parts[owner_of(row)][i];
      list.assign(batches[i].lists[at].begin(), batches[i].lists[at].end());
      if (rule_.layer == Layer::kWeights) weigh_as_umap(list);
      for (const auto [value, other] : list) {
        if (!rule_.each_edge_once || row < other) home.push_back({row, {value, other}});
        if (!rule_.each_edge_once || other < row) parts[owner_of(other)][i].push_back({other, {value, row}});
      }
    }
  });
  parts = trade(transport_, std::move(parts));
  agree(transport_, [&] {
    for (const auto& part : parts) {
      for (const std::vector<Edge>& edges : part) {
        for (const Edge& edge : edges) buckets_.add(own_bucket_of(edge.row), edge);
      }
    }
  });
}

void GraphJoin::drain(const std::function<void(std::span<GraphBatch>)>& take) {
  std::vector<GraphBatch> batches(threads_);
  for (std::size_t round = 0; round < rounds_; ++round) {
    agree(transport_, [&] {
      parallel_for(threads_, [&](std::size_t i) {
        const std::uint64_t bucket = (round * transport_.size() + transport_.rank()) * threads_ + i;
        const Id first = batches[i].first_row = std::min(rows_, bucket * bucket_rows_);
        merge(buckets_.take(round * threads_ + i), std::min(bucket_rows_, rows_ - first), batches[i]);
      });
    });
    take(batches);
  }
}

void GraphJoin::merge(const Buffer<Edge>& edges, std::size_t rows, GraphBatch& out) const {
  std::vector<std::size_t> starts(rows + 1);
  for (const Edge& edge : edges) ++starts[edge.row - out.first_row];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  Buffer<Neighbor> ends(edges.size());
  for (const Edge& edge : edges) ends[--starts[edge.row - out.first_row]] = edge.other;
  out.lists.clear();
  for (std::size_t row = 0; row < rows; ++row)
    merge_row(out.first_row + row, std::span(ends).subspan(starts[row], starts[row + 1] - starts[row]),
              out.lists);
}

// `ends` has each neighbour once for each direction in which the edge was found, and the row itself twice.
void GraphJoin::merge_row(Id row, std::span<Neighbor> ends, NeighborLists& out) const {
  // A weight too small for float32 is raised to this where every edge counts, and else dropped, as by UMAP.
  constexpr double kLeastWeight = std::numeric_limits<float>::min();
  const bool weighted = rule_.layer == Layer::kWeights;
  std::ranges::sort(ends, {}, &Neighbor::id);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    Neighbor merged = ends[i];
    const bool both = i + 1 < ends.size() && ends[i + 1].id == merged.id;
    if (both) {
      const double reverse = ends[++i].distance;
      merged.distance = weighted ? std::min(1.0, merged.distance + reverse - merged.distance * reverse)
                                 : std::min(merged.distance, reverse);
    }
    if (rule_.each_edge_once) merged.distance = std::max(merged.distance, kLeastWeight);
    const bool vanishes = weighted && static_cast<float>(merged.distance) == 0;
    if ((both || !rule_.mutual) && !vanishes) ends[kept++] = merged;
  }
  ends = ends.first(kept);
  if (!weighted) {
    std::ranges::sort(ends);
    if (const auto self = std::ranges::find(ends, row, &Neighbor::id); self != ends.end())
      std::rotate(ends.begin(), self, self + 1);
  }
  out.push_back(ends);
}

}  // namespace rankcover
