#include "src/distance/query_set.h"

namespace rankcover {

std::unique_ptr<QuerySet> Space::encode(const Points& points, std::span<const Row> rows) const {
  return std::make_unique<QuerySet>(*this, points, rows);
}

void QuerySet::fill(Packet& packet, std::span<const Row> queries) const {
  // The processor fetches wider rows ahead by itself.
  constexpr std::size_t kNarrowBytes = 512;
  PerLane<Row> rows;
  for (std::size_t lane = 0; lane < queries.size(); ++lane) {
    rows[lane] = rows_[queries[lane]];
    if (points_[rows[lane]].size() <= kNarrowBytes) points_.prefetch(rows[lane]);
  }
  packet.load(points_, {rows.data(), queries.size()}, Role::kQuery);
}

void QuerySet::measure(std::size_t query, std::span<const Row> rows, float* keys, Work& work) const {
  thread_local Buffer<double> distances;
  distances.resize(rows.size());
  const RowBytes bytes = (*this)[query];
  space_.metric().distances(bytes, space_.points(), rows, distances.data());
  for (const double distance : distances)
    *keys++ = space_.scale().key(static_cast<float>(space_.metric().length(bytes, distance) * space_.unit()));
  work.add_pairs(rows.size(), reference_pair_cycles(space_.points()));
}

double reference_pair_cycles(const Points& points) {
  return 20 + static_cast<double>(points.bytes().size()) / static_cast<double>(8 * points.size() + 1);
}

}  // namespace rankcover
