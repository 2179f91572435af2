#include "coordinator/accuracy/true_distances.h"

#include "coordinator/collectives.h"
#include "src/core/parallel.h"
#include "src/index/approximate/lists.h"

namespace rankcover {
namespace {

struct Pairs {
  Points queries;
  Lists<Id> ids;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(queries, ids);
  }
};

Buffer<double> measure_pairs(const Metric& metric, const OwnedRows& stored, const Pairs& pairs) {
  Buffer<double> distances(pairs.ids.items.size());
  const bool consecutive =
      !stored.ids.empty() && stored.ids.back() - stored.ids.front() + 1 == stored.ids.size();
  parallel_ranges(pairs.ids.size(), 256, [&](std::size_t begin, std::size_t end) {
    std::vector<Row> rows;
    for (std::size_t query = begin; query < end; ++query) {
      rows.clear();
      for (const Id id : pairs.ids[query])
        rows.push_back(consecutive ? static_cast<Row>(id - stored.ids.front())
                                   : stored.rows_between(id, id).first);
      metric.distances(pairs.queries[query], stored.points, rows, &distances[pairs.ids.starts[query]]);
    }
  });
  return distances;
}

}  // namespace

TrueDistances::TrueDistances(Transport& transport, const Metric& metric, const OwnedRows& rows)
    : transport_(transport), metric_(metric), rows_(rows) {
  std::vector<Id> starts;
  for (std::size_t row = 0; row < rows.ids.size(); ++row) {
    if (row == 0 || rows.ids[row] != rows.ids[row - 1] + 1) starts.push_back(rows.ids[row]);
  }
  const std::vector<std::vector<Id>> all = gather_all(transport, starts);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    for (const Id start : all[rank]) runs_.emplace_back(start, rank);
  }
  std::ranges::sort(runs_);
}

void TrueDistances::fill(const Points& queries, NeighborLists& lists) const {
  const auto rank_of = [&](Id id) {
    return (std::ranges::upper_bound(runs_, id, {}, &std::pair<Id, std::size_t>::first) - 1)->second;
  };
  std::vector<Pairs> requests(transport_.size());
  std::vector<std::vector<Row>> askers(transport_.size());
  for (Row query = 0; query < lists.size(); ++query) {
    for (const Neighbor& neighbor : lists[query]) {
      const std::size_t rank = rank_of(neighbor.id);
      requests[rank].ids.add_for(askers[rank], query, neighbor.id);
    }
  }
  for (std::size_t rank = 0; rank < requests.size(); ++rank)
    requests[rank].queries = queries.gather(askers[rank]);
  std::vector<Buffer<double>> replies;
  for (const Pairs& pairs : trade(transport_, std::move(requests)))
    replies.push_back(measure_pairs(metric_, rows_, pairs));
  replies = trade(transport_, std::move(replies));
  std::vector<std::size_t> taken(transport_.size());
  for (Neighbor& neighbor : lists.neighbors) {
    const std::size_t rank = rank_of(neighbor.id);
    neighbor.distance = replies[rank][taken[rank]++];
  }
}

}  // namespace rankcover
