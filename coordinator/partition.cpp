// The splits are found a few levels at a time. Each node's first rank gets a fresh sample of that node's rows
// and divides it, so that neither a rank's work nor the shares' error grows with the number of ranks.
#include "coordinator/partition.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coordinator/collectives.h"
#include "coordinator/moving.h"
#include "coordinator/splits.h"
#include "src/core/sampling.h"

namespace rankcover {
namespace {

constexpr std::size_t kLevelsAtOnce = 5;
// A share comes out within about one over the root of this.
constexpr std::size_t kSampledPerShare = 3072;
constexpr std::size_t kLeastSampled = 16384;

// Picks this rank's part of a sample of the given size.
using Sampler = std::function<Buffer<Row>(double)>;

// A row's chance is in proportion to its weight, so a heavy one may come up twice.
Buffer<Row> sample_by_weight(std::span<const float> weights, double spacing) {
  Buffer<Row> rows;
  const auto mark = [&] {
    return spacing *
           (static_cast<double>(rows.size()) + static_cast<double>(scramble(rows.size())) * 0x1p-64);
  };
  double next = mark();
  double sum = 0;
  for (Row row = 0; row < weights.size(); ++row) {
    sum += weights[row];
    while (next < sum) {
      rows.push_back(row);
      next = mark();
    }
  }
  return rows;
}

SplitTree agree_on_splits(Transport& transport, const Chart& chart, const OwnedRows& rows,
                          const Sampler& sampler) {
  const std::size_t ranks = transport.size();
  SplitTree tree(ranks);
  for (std::size_t shares = 1; !tree.complete();) {
    shares = std::min(ranks, shares << kLevelsAtOnce);
    const ChartSample sample(
        chart, rows, sampler(static_cast<double>(std::max(kLeastSampled, kSampledPerShare * shares))));
    std::vector<ChartSample> parts(ranks);
    for (std::size_t i = 0; i < sample.ids.size(); ++i) {
      const Regions node = tree.node_of(sample[i]);
      if (node.size() > 1) parts[node.first].append(sample, i, i + 1);
    }
    ChartSample received;
    for (const ChartSample& part : trade(transport, std::move(parts)))
      received.append(part, 0, part.ids.size());
    const Regions own = tree.node_of(transport.rank());
    const std::vector<Split> found =
        own.first == transport.rank() ? find_splits(received, own, kLevelsAtOnce) : std::vector<Split>();
    for (const std::vector<Split>& splits : gather_all(transport, found)) tree.add(splits);
  }
  return tree;
}

Buffer<std::uint32_t> owners_of(const SplitTree& tree, const Chart& chart, const OwnedRows& rows) {
  Buffer<std::uint32_t> owners(rows.ids.size());
  locate_each(chart, rows, owners.size(), std::identity(), [&](std::size_t row, const Located& located) {
    owners[row] = static_cast<std::uint32_t>(tree.node_of(located).first);
  });
  return owners;
}

OwnedRows move_to_regions(Transport& transport, const Chart& chart, OwnedRows rows, const Sampler& sampler) {
  const Buffer<std::uint32_t> owners =
      owners_of(agree_on_splits(transport, chart, rows, sampler), chart, rows);
  return move_rows(transport, std::move(rows), owners);
}

}  // namespace

bool regions_prune(const Plan& plan) {
  constexpr double kLeastUsefulShare = 0.25;
  return plan.chart().share() >= kLeastUsefulShare;
}

OwnedRows partition(Transport& transport, const Plan& plan, OwnedRows rows) {
  if (transport.size() == 1) return rows;
  const std::size_t size = rows.ids.size();
  const std::vector<std::size_t> sizes = gather_all(transport, size);
  if (20 * std::ranges::max(sizes) <= 21 * std::ranges::min(sizes) && !regions_prune(plan)) return rows;
  const double share =
      static_cast<double>(size) / std::max(1.0, std::reduce(sizes.begin(), sizes.end(), 0.0));
  return move_to_regions(transport, plan.chart(), std::move(rows), [&](double wanted) {
    return sample_rows(size, static_cast<std::size_t>(std::ceil(wanted * share)));
  });
}

OwnedRows partition_by_weight(Transport& transport, const Plan& plan, OwnedRows rows,
                              std::span<const float> weights) {
  const double total = sum_over_ranks(transport, std::accumulate(weights.begin(), weights.end(), 0.0));
  return move_to_regions(transport, plan.chart(), std::move(rows),
                         [&](double wanted) { return sample_by_weight(weights, total / wanted); });
}

Buffer<std::uint32_t> regions_of(const Plan& plan, const OwnedRows& rows, std::size_t regions) {
  SplitTree tree(regions);
  tree.add(find_splits({plan.chart(), plan.sample(), all_rows(plan.sample().ids.size())}, {0, regions},
                       kAllLevels));
  return owners_of(tree, plan.chart(), rows);
}

}  // namespace rankcover
