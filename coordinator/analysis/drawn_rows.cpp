#include "coordinator/analysis/drawn_rows.h"

#include "coordinator/collectives.h"

namespace rankcover {
namespace {

// Those of the ids that the shard has, each under its place in the list.
OwnedRows copy_stored(const Shard& shard, std::span<const Id> wanted) {
  const std::span<const Id> ids = shard.ids();
  const bool from_zero = !ids.empty() && ids.back() + 1 == ids.size();
  OwnedRows found;
  std::vector<Row> points;
  for (std::size_t place = 0; place < wanted.size(); ++place) {
    const Id id = wanted[place];
    const std::size_t row = from_zero ? id : std::ranges::lower_bound(ids, id) - ids.begin();
    if (row >= ids.size() || ids[row] != id) continue;
    found.ids.push_back(place);
    points.push_back(shard.point_of(static_cast<Row>(row)));
  }
  found.points = shard.points().gather(points);
  return found;
}

Points join_by_place(std::vector<OwnedRows> parts) {
  OwnedRows all = std::move(parts.front());
  if (parts.size() == 1) return std::move(all.points);
  for (OwnedRows& part : std::span(parts).subspan(1)) all.append(std::exchange(part, {}));
  Buffer<Row> order(all.ids.size());
  for (Row row = 0; row < order.size(); ++row) order[all.ids[row]] = row;
  return all.points.gather(order);
}

}  // namespace

OwnedRows draw_rows(Transport& transport, const ShardSet& shards, std::size_t count, std::uint64_t seed) {
  const Shard& shard = *shards.shards().front();
  const auto lot = [seed](Id id) { return lot_of(seed, id); };
  const auto rows = static_cast<double>(sum_over_ranks(transport, shard.ids().size()));
  // Eight standard deviations more than are wanted.
  const double share = (static_cast<double>(count) + 8 * std::sqrt(count) + 64) / rows;
  std::vector<Id> ids;
  std::ranges::copy_if(shard.ids(), std::back_inserter(ids),
                       [&](Id id) { return static_cast<double>(lot(id)) <= share * 0x1p64; });
  ids = join_over_ranks(transport, ids);
  std::ranges::sort(ids, {}, lot);
  ids.resize(std::min(count, ids.size()));
  return {join_by_place(gather_all(transport, copy_stored(shard, ids))), {ids.begin(), ids.end()}};
}

Points fetch_stored(Transport& transport, const ShardSet& shards, const std::vector<Id>& ids) {
  std::vector<OwnedRows> parcels;
  for (const std::vector<Id>& wanted : gather_all(transport, ids))
    parcels.push_back(copy_stored(*shards.shards().front(), wanted));
  return join_by_place(trade(transport, std::move(parcels)));
}

OwnedRows deal_rows(const Transport& transport, const OwnedRows& rows, std::size_t count) {
  const std::vector<std::size_t> places = dealt_to(transport, std::min(count, rows.ids.size()));
  return rows.gather(std::vector<Row>(places.begin(), places.end()));
}

}  // namespace rankcover
