#include "coordinator/partition.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "coordinator/collectives.h"
#include "coordinator/loading.h"
#include "src/core/parallel.h"
#include "src/core/sampling.h"

namespace rankcover {
namespace {

struct Located {
  std::array<float, Chart::kMostAxes> at{};
  Id id = 0;
};

// Calls `take(row, located)` for every row, from several threads.
template <class Take>
void locate_all(const Chart& chart, const OwnedRows& rows, const Take& take) {
  parallel_ranges(rows.ids.size(), kLanes, [&](std::size_t begin, std::size_t end) {
    PerLane<Row> some;
    std::iota(some.begin(), some.end(), static_cast<Row>(begin));
    std::array<float, Chart::kMostAxes * kLanes> lead;
    chart.locate(rows.points, {some.data(), end - begin}, Role::kStored, lead.data(), kLanes, nullptr);
    const std::size_t axes = chart.axes().count;
    Located located;
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t axis = 0; axis < axes; ++axis) located.at[axis] = lead[axis * kLanes + row - begin];
      located.id = rows.ids[row];
      take(row, located);
    }
  });
}

// A k-d tree over the sample with one leaf for each rank.
class Splits {
 public:
  Splits(const Plan& plan, std::size_t ranks) : axes_(plan.chart().axes().count), splits_(ranks) {
    std::vector<Located> sample(plan.sample().ids.size());
    locate_all(plan.chart(), plan.sample(),
               [&](std::size_t row, const Located& located) { sample[row] = located; });
    divide(sample, 0, ranks);
  }

  [[nodiscard]] std::size_t rank_of(const Located& row) const {
    std::size_t first = 0;
    for (std::size_t end = splits_.size(); end - first > 1;) {
      const std::size_t middle = (first + end) / 2;
      (splits_[middle].key(row) < splits_[middle].cut ? end : first) = middle;
    }
    return first;
  }

 private:
  // Rows that tie on the axis are divided on the next widest, and then by id, so that shares come out even on
  // small integers and duplicates too.
  struct Split {
    using Key = std::tuple<float, float, Id>;

    std::size_t axis = 0;
    std::size_t tie_axis = 0;
    Key cut;

    [[nodiscard]] Key key(const Located& row) const { return {row.at[axis], row.at[tie_axis], row.id}; }
  };

  void divide(std::span<Located> rows, std::size_t first, std::size_t end) {
    if (end - first < 2 || rows.empty()) return;
    std::vector<std::pair<double, std::size_t>> spreads(std::max<std::size_t>(2, axes_));
    for (std::size_t axis = 0; axis < axes_; ++axis) spreads[axis] = {spread(rows, axis), axis};
    std::ranges::sort(spreads, std::greater());

    const std::size_t middle = (first + end) / 2;
    const std::size_t low = rows.size() * (middle - first) / (end - first);
    Split& split = splits_[middle];
    split.axis = spreads[0].second;
    split.tie_axis = spreads[1].second;
    std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(low), {},
                             [&](const Located& row) { return split.key(row); });
    split.cut = split.key(rows[low]);
    divide(rows.first(low), first, middle);
    divide(rows.subspan(low), middle, end);
  }

  // The mean absolute deviation.
  static double spread(std::span<const Located> rows, std::size_t axis) {
    double mean = 0;
    for (const Located& row : rows) mean += row.at[axis] / static_cast<double>(rows.size());
    double sum = 0;
    for (const Located& row : rows) sum += std::abs(row.at[axis] - mean);
    return sum;
  }

  std::size_t axes_;
  std::vector<Split> splits_;  // By the first rank on the high side.
};

bool should_stay(Transport& transport, const Plan& plan, const OwnedRows& rows) {
  constexpr double kLeastUsefulShare = 0.25;
  const std::vector<std::size_t> sizes = gather_all(transport, rows.ids.size());
  const bool even = 20 * std::ranges::max(sizes) <= 21 * std::ranges::min(sizes);
  return transport.size() == 1 || (even && plan.chart().share() < kLeastUsefulShare);
}

}  // namespace

OwnedRows partition(Transport& transport, const Plan& plan, OwnedRows rows) {
  if (should_stay(transport, plan, rows)) return rows;
  std::vector<OwnedRows> parts(transport.size());
  {
    const Splits splits(plan, transport.size());
    Buffer<std::uint32_t> owners(rows.ids.size());
    locate_all(plan.chart(), rows, [&](std::size_t row, const Located& located) {
      owners[row] = static_cast<std::uint32_t>(splits.rank_of(located));
    });
    std::vector<std::vector<Row>> shares(transport.size());
    for (Row row = 0; row < owners.size(); ++row) shares[owners[row]].push_back(row);
    parallel_for(parts.size(), [&](std::size_t rank) { parts[rank] = rows.gather(shares[rank]); });
  }
  rows = {Points(rows.points.kind(), rows.points.columns()), {}};
  parts = trade(transport, std::move(parts));

  std::size_t size = 0;
  for (const OwnedRows& part : parts) size += part.ids.size();
  agree(transport, [&] { check_share(size); });
  rows.points.reserve(size);
  rows.ids.reserve(size);
  for (OwnedRows& part : parts) rows.append(std::exchange(part, {}));
  if (std::ranges::is_sorted(rows.ids)) return rows;
  // Batches that were dealt out in turn arrive interleaved.
  Buffer<Row> order = all_rows(size);
  std::ranges::stable_sort(order, {}, [&](Row row) { return rows.ids[row]; });
  return rows.gather(order);
}

}  // namespace rankcover
