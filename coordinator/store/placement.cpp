#include "coordinator/store/placement.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "coordinator/graph_search.h"
#include "coordinator/moving.h"
#include "coordinator/partition.h"
#include "coordinator/zero_rows.h"
#include "shard/locations.h"
#include "src/core/sampling.h"

namespace rankcover {

Geometry::Geometry(Transport& transport, const Schema& schema, double longest, OwnedRows sample,
                   std::uint64_t total_rows, const PrincipalAxes* axes)
    : metric_(schema.metric()), longest_(most_over_ranks(transport, longest)) {
  metric_->set_longest(longest_);
  agree(transport, [&] { make_searchable(schema, *metric_, sample); });
  plan_.emplace(*metric_, std::move(sample), total_rows);
  if (axes != nullptr) {
    plan_->project(*axes);
  } else if (wants_projection(schema.search)) {
    plan_->find_axes(transport);
  }
}

Buffer<std::uint32_t> cut_evenly(const Geometry& geometry, const OwnedRows& rows, std::size_t shards) {
  if (shards == 1) return Buffer<std::uint32_t>(rows.ids.size(), 0);  // NOLINT(modernize-return-braced-*)
  Buffer<std::uint32_t> owners = regions_of(geometry.plan(), rows, shards);
  for (std::size_t row = 0; row < owners.size(); ++row) {
    if (geometry.metric().is_zero_row(rows.points[row]))
      owners[row] = static_cast<std::uint32_t>(scramble(rows.ids[row]) % shards);
  }
  return owners;
}

Buffer<std::uint32_t> join_nearest(const Geometry& geometry, const Points& rows,
                                   std::span<const OwnedRows> samples, std::vector<std::uint64_t> sizes) {
  Buffer<std::uint32_t> owners(rows.size(), 0);
  if (samples.size() == 1) return owners;
  const Chart& chart = geometry.plan().chart();
  std::vector<std::optional<std::vector<float>>> boxes;
  for (OwnedRows sample : samples) {
    take_zero_rows(sample, geometry.metric());
    boxes.emplace_back();
    if (!sample.ids.empty()) boxes.back() = Locations(chart, sample.points, Role::kStored).box();
  }
  const Locations located(chart, rows, Role::kStored);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const bool nowhere = geometry.metric().is_zero_row(rows[row]);
    const auto order = [&](std::size_t shard) {
      return std::pair(nowhere || !boxes[shard] ? kInfinity : located.gap(row, *boxes[shard]), sizes[shard]);
    };
    auto best = order(0);
    for (std::uint32_t shard = 1; shard < boxes.size(); ++shard) {
      if (const auto next = order(shard); next < best) std::tie(best, owners[row]) = std::pair(next, shard);
    }
    ++sizes[owners[row]];
  }
  return owners;
}

std::vector<std::size_t> dealt_to(const Transport& transport, std::size_t count) {
  std::vector<std::size_t> places;
  for (std::size_t place = transport.rank(); place < count; place += transport.size())
    places.push_back(place);
  return places;
}

std::vector<OwnedRows> send_to_parts(Transport& transport, OwnedRows rows,
                                     std::span<const std::uint32_t> part_of_row, std::size_t parts) {
  // In each round, every rank gets one of its parts.
  const std::size_t ranks = transport.size();
  std::vector<std::vector<Row>> rounds((parts + ranks - 1) / ranks);
  std::vector<OwnedRows> own;
  if (rounds.size() == 1) {
    own.push_back(move_rows(transport, std::move(rows), part_of_row));
  } else {
    for (Row row = 0; row < part_of_row.size(); ++row) rounds[part_of_row[row] / ranks].push_back(row);
    for (const std::vector<Row>& members : rounds) {
      Buffer<std::uint32_t> owners(members.size());
      std::ranges::transform(members, owners.begin(),
                             [&](Row row) { return static_cast<std::uint32_t>(part_of_row[row] % ranks); });
      own.push_back(move_rows(transport, rows.gather(members), owners));
    }
  }
  own.resize(dealt_to(transport, parts).size());
  return own;
}

// Cuts come from a sample, so a few rows either way mean nothing.
bool lopsided(std::span<const std::uint64_t> sizes) {
  constexpr double kMostDeviation = 0.3;
  constexpr double kFewRows = 8;
  const double mean =
      static_cast<double>(std::reduce(sizes.begin(), sizes.end())) / static_cast<double>(sizes.size());
  return std::ranges::any_of(sizes, [&](std::uint64_t size) {
    return std::abs(static_cast<double>(size) - mean) > kMostDeviation * mean + kFewRows;
  });
}

}  // namespace rankcover
