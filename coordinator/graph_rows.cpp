#include "coordinator/graph_rows.h"

#include <algorithm>
#include <numeric>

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
  for (Row row = first; row < last; ++row) {
    if (last - row > kAhead) answers.prefetch_list(shard.point_of(row + kAhead));
    add_zero_rows_before(shard.ids()[row]);
    const Row point = shard.point_of(row);
    std::span<const Neighbor> found = answers[point];
    if (!zero_rows.as_neighbors().empty()) {
      merge_nearest(found, zero_rows.as_neighbors(), full, merged);
      found = merged;
    }
    std::optional<double> own_distance;
    if (include_self)
      own_distance = shard.setting().metric.distance(shard.points()[point], shard.points(), point);
    add_row(shard.ids()[row], found, full, own_distance, out);
  }
  add_zero_rows_before(end);
}

void interleave(std::span<const GraphRows> parts, Id first, NeighborLists& out) {
  std::size_t rows = 0;
  for (const GraphRows& part : parts) rows += part.ids.size();
  out.offsets.assign(rows + 1, 0);
  for (const GraphRows& part : parts) {
    for (std::size_t i = 0; i < part.ids.size(); ++i)
      out.offsets[part.ids[i] - first + 1] = part.lists[i].size();
  }
  std::inclusive_scan(out.offsets.begin(), out.offsets.end(), out.offsets.begin());
  out.neighbors.resize(out.offsets.back());
  for (const GraphRows& part : parts) {
    for (std::size_t i = 0; i < part.ids.size(); ++i) {
      std::ranges::copy(part.lists[i], out.neighbors.data() + out.offsets[part.ids[i] - first]);
    }
  }
}

}  // namespace rankcover
