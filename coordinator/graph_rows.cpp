#include "coordinator/graph_rows.h"

#include <algorithm>

#include "coordinator/collectives.h"
#include "coordinator/output/parcels.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

// A full list that lacks its own row, crowded out by twins with smaller ids, drops its last neighbour
// instead.
void add_row(Id id, std::span<const Neighbor> found, std::size_t full, std::optional<double> own_distance,
             GraphRows& out) {
  const auto own = std::ranges::find(found, id, &Neighbor::id);
  const auto dropped = own == found.end() && found.size() == full ? own - 1 : own;
  Buffer<Neighbor>& neighbors = out.lists.neighbors;
  const std::size_t start = neighbors.size();
  neighbors.resize(start + found.size() - (dropped == found.end() ? 0 : 1) + (own_distance ? 1 : 0));
  Neighbor* next = neighbors.data() + start;
  if (own_distance) *next++ = {*own_distance, id};
  next = std::copy(found.begin(), dropped, next);
  if (dropped != found.end()) std::copy(dropped + 1, found.end(), next);
  out.lists.offsets.push_back(neighbors.size());
  out.ids.push_back(id);
}

std::optional<double> distance_to_self(const Shard& shard, Row point, bool include_self) {
  if (!include_self) return std::nullopt;
  return shard.setting().metric.distance(shard.points()[point], shard.points(), point);
}

}  // namespace

void GraphRowSource::collect(Id begin, Id end, GraphRows& out) const {
  constexpr Row kAhead = 12;
  const std::size_t full = shard.setting().goal.count;
  out.clear();
  auto zero = std::ranges::lower_bound(zero_rows.own(), begin);
  const auto add_zero_rows_before = [&](Id id) {
    for (; zero != zero_rows.own().end() && *zero < id; ++zero) {
      add_row(*zero, zero_rows.answer(), full,
              include_self ? std::optional(zero_rows.distance()) : std::nullopt, out);
    }
  };
  Buffer<Neighbor> merged;
  const auto [first, last] = shard.rows_between(begin, end);
  if (first < last) {
    out.ids.reserve(last - first);
    out.lists.offsets.reserve(last - first + 1);
    if (!shard.setting().goal.by_radius()) out.lists.neighbors.reserve((last - first) * full);
  }
  for (Row row = first; row < last; ++row) {
    if (last - row > kAhead) answers.prefetch_list(shard.point_of(row + kAhead));
    add_zero_rows_before(shard.ids()[row]);
    const Row point = shard.point_of(row);
    std::span<const Neighbor> found = answers[point];
    if (!zero_rows.as_neighbors().empty()) {
      merge_nearest(found, zero_rows.as_neighbors(), full, merged);
      found = merged;
    }
    add_row(shard.ids()[row], found, full, distance_to_self(shard, point, include_self), out);
  }
  add_zero_rows_before(end);
}

void stream_rows(Shard& shard, bool include_self, const TakeRows& take,
                 const std::function<void(double)>& report) {
  struct alignas(64) OneThreads : GraphRows {};
  std::vector<OneThreads> scratch(thread_count());
  shard.stream_own({}, report, [&](std::span<const Row> rows, const NeighborLists& found) {
    GraphRows& out = scratch[thread_number()];
    out.clear();
    // No row is missing, so rows and ids are the same.
    for (std::size_t i = 0; i < rows.size(); ++i)
      add_row(rows[i], found[i], shard.setting().goal.count, distance_to_self(shard, rows[i], include_self),
              out);
    take(out);
  });
}

std::size_t rows_per_batch(Transport& transport, const GraphRowSource& source, Id begin, Id end,
                           std::size_t most_edges) {
  // With many ranks batches grow, to keep messages large.
  const std::size_t edges_each =
      std::min(most_edges, std::clamp<std::size_t>(transport.size() << 12, kCachedEdges, 1 << 20)
                               << (transport.size() > 1 ? 1 : 0));
  std::size_t held = 0;
  for (auto [row, last] = source.shard.rows_between(begin, end); row < last; ++row) {
    held += source.answers.size_of(source.shard.point_of(row)) + 1;
  }
  const std::size_t expected = 1 + sum_over_ranks(transport, held);
  return 1 + edges_each / (1 + expected / (end - begin) + source.zero_rows.as_neighbors().size());
}

void fetch_rows(Transport& transport, const GraphRowSource& source,
                const std::function<IdSpan(std::size_t, std::size_t)>& range_of,
                std::span<GraphBatch> batches) {
  const auto collect = [&](std::size_t rank, std::size_t batch, GraphRows& out) {
    const IdSpan range = range_of(rank, batch);
    source.collect(range.begin, range.end, out);
  };
  for (std::size_t batch = 0; batch < batches.size(); ++batch)
    batches[batch].first_row = range_of(transport.rank(), batch).begin;
  if (transport.size() == 1) {
    parallel_for(batches.size(), [&](std::size_t batch) {
      GraphRows rows{{}, std::move(batches[batch].lists)};
      collect(0, batch, rows);
      batches[batch].lists = std::move(rows.lists);
    });
    return;
  }
  std::vector<GraphRows> parts(transport.size() * batches.size());
  parallel_for(parts.size(),
               [&](std::size_t part) { collect(part / batches.size(), part % batches.size(), parts[part]); });
  std::vector<Bytes> parcels = pack_parcels(std::exchange(parts, {}), batches.size());
  parcels = transport.all_to_all(std::move(parcels));
  parallel_for(batches.size(), [&](std::size_t batch) { unpack_parcels(parcels, batch, batches[batch]); });
}

}  // namespace rankcover
