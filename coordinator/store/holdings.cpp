#include "coordinator/store/holdings.h"

#include <fmt/format.h>

#include "coordinator/collectives.h"

namespace rankcover {
namespace {

// The rank of each shard, unless that would leave some rank idle or much busier than the rest.
std::optional<std::vector<std::size_t>> deal_whole_shards(const Manifest& manifest, std::size_t ranks) {
  constexpr double kMostLoad = 1.4;
  if (manifest.shards.size() < ranks) return std::nullopt;
  std::vector<std::size_t> owners;
  std::vector<double> loads(ranks);
  for (const ShardEntry& shard : manifest.shards) {
    owners.push_back(owners.size() * ranks / manifest.shards.size());
    loads[owners.back()] += static_cast<double>(shard.rows);
  }
  const double mean = static_cast<double>(manifest.rows()) / static_cast<double>(ranks);
  if (manifest.shards.size() > ranks && std::ranges::max(loads) > kMostLoad * mean) return std::nullopt;
  return owners;
}

// A block goes to the rank whose share of all the rows it starts in.
OwnedRows read_share(const Transport& transport, const Snapshot& snapshot) {
  const Manifest& manifest = snapshot.manifest();
  const auto share_start = [&](std::size_t rank) { return manifest.rows() * rank / transport.size(); };
  const std::uint64_t begin = share_start(transport.rank());
  const std::uint64_t end = share_start(transport.rank() + 1);
  OwnedRows rows = manifest.schema.no_rows();
  std::uint64_t start = 0;
  for (std::size_t number = 0; number < manifest.shards.size(); start += manifest.shards[number++].rows) {
    const std::uint64_t size = manifest.shards[number].rows;
    if (start >= end || start + size <= begin) continue;
    const ShardReader reader = snapshot.shard(number);
    const auto block_from = [&](std::uint64_t row) {
      return ((std::clamp(row, start, start + size) - start) * reader.blocks() + size - 1) / size;
    };
    reader.read_rows(block_from(begin), block_from(end), rows);
    // The old index is of no use here, but damage must not pass on some rank counts only.
    if (start >= begin) std::ignore = reader.index();
  }
  check_share(rows.ids.size());
  return rows;
}

Holdings read_holdings(Transport& transport, const Snapshot& snapshot) {
  const Manifest& manifest = snapshot.manifest();
  Holdings held;
  held.schema = manifest.schema;
  held.tables = snapshot.read_tables();
  held.rows = manifest.rows();
  held.next_id = manifest.next_id;
  held.description =
      fmt::format("an index of {} shard{}", manifest.shards.size(), manifest.shards.size() == 1 ? "" : "s");
  held.same_chart = true;
  held.sample = held.schema.no_rows();
  for (const OwnedRows& sample : snapshot.read_samples()) held.sample.append(sample);

  const auto owners = deal_whole_shards(manifest, transport.size());
  held.in_shards = owners.has_value();
  if (!owners) held.description += fmt::format(", cut anew for {} ranks", transport.size());
  agree(transport, [&] {
    if (!owners) return held.shards.push_back({read_share(transport, snapshot)});
    for (std::size_t number = 0; number < owners->size(); ++number) {
      if ((*owners)[number] == transport.rank()) held.shards.push_back(snapshot.read_shard(number));
    }
  });
  return held;
}

}  // namespace

void Holdings::search_for(const SearchRequest& search) {
  same_chart &= search.metric.weights == schema.search.metric.weights;
  schema.search = search;
}

void Holdings::make_room_for(Kind kind) {
  if (!schema.too_narrow_for(kind)) return;
  // Bytes and floats are their own coordinates. Doubles are centred and scaled.
  same_chart &= kind != Kind::kDoubles;
  schema.kind = kind;
  sample.points.widen(kind, schema.columns);
  for (HeldShard& shard : shards) shard.rows.points.widen(kind, schema.columns);
}

void Holdings::heap_up() {
  OwnedRows heap = std::move(shards.front().rows);
  for (HeldShard& shard : std::span(shards).subspan(1)) heap.append(std::exchange(shard.rows, {}));
  if (!zero_ids.empty()) heap.append(aside);
  aside = {};
  zero_ids.clear();
  shards.clear();
  shards.push_back({std::move(heap)});
  in_shards = same_chart = false;
}

Holdings hold_index(Transport& transport, Snapshot& snapshot) {
  Holdings held;
  snapshot.read_consistently([&] { held = read_holdings(transport, snapshot); });
  return held;
}

Holdings hold_data(Transport& transport, const InputRequest& input, const SearchRequest& search) {
  Holdings held;
  held.schema.search = search;
  LoadedData data = load_for_index(transport, input, held.schema, held.tables);
  held.rows = held.next_id = data.total_rows;
  held.description = data.description;
  held.shards.push_back({std::move(data.rows)});
  return held;
}

}  // namespace rankcover
