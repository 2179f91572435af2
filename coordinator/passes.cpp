#include "coordinator/passes.h"

#include "coordinator/collectives.h"

#include "src/core/sampling.h"
#include "src/io/graph_writer.h"

namespace rankcover {
namespace {

// A row's id and its number of neighbours. The probes are spread evenly over the rows.
using Probes = std::vector<std::pair<Id, double>>;

Probes probe_radius(Transport& transport, const Plan& plan, Shard& shard, std::size_t wanted) {
  const OwnedRows rows = plan.sample().gather(sample_rows(plan.sample().ids.size(), wanted));
  const std::vector<Neighbor> bounds(1, {shard.setting().goal.radius, ~Id{0}});
  std::vector<std::size_t> counts;
  // One at a time, since each may find the whole shard.
  for (Row row = 0; row < rows.ids.size(); ++row)
    counts.push_back(shard.search(rows.points.gather({&row, 1}), bounds).neighbors.size());
  Probes probes;
  for (const Id id : rows.ids) probes.emplace_back(id, 0);
  for (const std::vector<std::size_t>& part : gather_all(transport, counts)) {
    for (std::size_t i = 0; i < part.size(); ++i) probes[i].second += static_cast<double>(part[i]);
  }
  std::ranges::sort(probes);
  return probes;
}

}  // namespace

std::vector<Id> plan_passes(Transport& transport, const Plan& plan, Shard& shard, const ZeroRows& zero_rows,
                            const GraphRequest& request, std::uint64_t total_rows) {
  const auto check_room = [&](double edges) {
    agree(transport, [&] {
      if (transport.rank() == 0) check_graph_room(request.output.path, edges, !request.search.k);
    });
  };
  Probes probes;
  if (!request.search.k) {
    // A few probes are enough to refuse a radius that is far too large, which makes each of them slow.
    probes = probe_radius(transport, plan, shard, 8);
    check_room(
        probes.empty() ? 0 : std::ranges::min(probes | std::views::values) * static_cast<double>(total_rows));
    probes = probe_radius(transport, plan, shard, std::clamp<std::uint64_t>(total_rows / 256, 8, 512));
  }
  if (probes.empty()) probes.emplace_back(0, static_cast<double>(request.search.k.value_or(0)));
  probes.front().first = 0;
  probes.emplace_back(total_rows, 0);

  double edges = request.search.k ? 0
                                  : static_cast<double>(zero_rows.total()) *
                                        static_cast<double>(zero_rows.answer().size());
  for (std::size_t i = 0; i + 1 < probes.size(); ++i)
    edges += static_cast<double>(probes[i + 1].first - probes[i].first) * probes[i].second;
  check_room(edges);

  const auto most = static_cast<double>(std::ranges::min(gather_all(transport, request.neighbors_per_pass)));
  double budget = most;
  // Passes thin the packets out. That costs little where keeping long lists is most of a query's work, and
  // then saves much memory, which is itself slow to come by.
  const auto ranks = static_cast<double>(transport.size());
  const double cycles = std::ranges::max(gather_all(transport, shard.cycles_per_query()));
  const double rows_each = static_cast<double>(total_rows) / ranks;
  if (!request.search.k) {
    budget = std::min(budget, std::max(0x1p23, (cycles < 5000 ? 12 : 64) * rows_each));
  } else if (cycles < 100 * static_cast<double>(*request.search.k)) {
    budget = std::min(budget, std::max(0x1p24, 34 * rows_each));
  }
  if (edges <= budget * ranks) return {0, total_rows};
  // In sorted data one shard may own a whole range of ids, so memory must allow for that.
  budget = std::min(budget * ranks, most);
  std::vector<Id> passes{0};
  double filled = 0;
  for (std::size_t i = 0; i + 1 < probes.size(); ++i) {
    const double each = probes[i].second + 1;
    for (Id id = probes[i].first; id < probes[i + 1].first;) {
      const Id taken = std::min(probes[i + 1].first - id, 1 + static_cast<Id>((budget - filled) / each));
      id += taken;
      filled += static_cast<double>(taken) * each;
      if (filled < budget || id == total_rows) continue;
      passes.push_back(id);
      filled = 0;
    }
  }
  passes.push_back(total_rows);
  return passes;
}

}  // namespace rankcover
