#include "shard/twins.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "src/core/sampling.h"

namespace rankcover {
namespace {

std::uint64_t hash_of(RowBytes row) { return XXH3_64bits(row.data(), row.size()); }

// Equal pairs in a sample estimate how many twins the mean row has. Rows are drawn independently, because
// twins often lie side by side, where an evenly spread sample would miss them.
bool has_many_twins(const Points& points) {
  const auto size = static_cast<double>(points.size());
  const auto draws = static_cast<std::size_t>(std::min(size, 6 * std::sqrt(size)));
  std::vector<std::pair<std::uint64_t, std::size_t>> drawn;
  for (std::size_t i = 0; i < draws; ++i) {
    const std::size_t row = scramble(i) % points.size();
    drawn.emplace_back(hash_of(points[row]), row);
  }
  std::ranges::sort(drawn);
  drawn.erase(std::unique(drawn.begin(), drawn.end()), drawn.end());
  double equal_pairs = 0;
  for (std::size_t i = 1, run = 0; i < drawn.size(); ++i) {
    run = drawn[i].first == drawn[i - 1].first ? run + 1 : 0;
    equal_pairs += static_cast<double>(run);
  }
  return 2 * equal_pairs * size > static_cast<double>(drawn.size() * drawn.size());
}

}  // namespace

Twins::Twins(Points& points) {
  if (!has_many_twins(points)) return;
  constexpr Row kFree = ~Row{0};
  Buffer<Row> table(std::bit_ceil(2 * points.size()), kFree);
  Buffer<Row> first_rows;
  point_of_row_.resize(points.size());
  for (Row row = 0; row < points.size(); ++row) {
    std::size_t slot = hash_of(points[row]) & (table.size() - 1);
    while (table[slot] != kFree && !std::ranges::equal(points[table[slot]], points[row]))
      slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == kFree) {
      table[slot] = row;
      point_of_row_[row] = static_cast<Row>(first_rows.size());
      first_rows.push_back(row);
    }
    point_of_row_[row] = point_of_row_[table[slot]];
  }

  starts_.assign(first_rows.size() + 1, 0);
  for (const Row point : point_of_row_) ++starts_[point];
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  rows_.resize(points.size());
  for (auto row = static_cast<Row>(points.size()); row-- > 0;) rows_[--starts_[point_of_row_[row]]] = row;
  points = points.gather(first_rows);
}

// Points are in the order of their first rows, so the nearest `count` points hold the nearest `count` rows.
void Twins::expand(std::span<const Neighbor> points, std::size_t count, std::vector<Neighbor>& rows) const {
  rows.clear();
  for (std::size_t next = 0; next < points.size() && rows.size() < count;) {
    const double distance = points[next].distance;
    const std::size_t nearer = rows.size();
    const std::size_t first_tied = next;
    for (; next < points.size() && points[next].distance == distance; ++next) {
      const Row start = starts_[points[next].id];
      const std::size_t taken = std::min<std::size_t>(starts_[points[next].id + 1] - start, count - nearer);
      for (const Row row : std::span(rows_).subspan(start, taken)) rows.push_back({distance, row});
    }
    if (next - first_tied > 1) std::ranges::sort(std::span(rows).subspan(nearer));
  }
  rows.resize(std::min(rows.size(), count));
}

}  // namespace rankcover
