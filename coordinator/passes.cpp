#include "coordinator/passes.h"

#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/core/sampling.h"

namespace rankcover {
namespace {

// A row's id and its number of neighbours. The probes are spread evenly over the rows.
using Probes = std::vector<std::pair<Id, double>>;

Probes probe_radius(Transport& transport, const Plan& plan, Shard& shard, std::uint64_t total_rows) {
  const std::size_t wanted = std::clamp<std::uint64_t>(total_rows / 256, 8, 512);
  const OwnedRows rows = plan.sample().gather(sample_rows(plan.sample().ids.size(), wanted));
  const std::vector<Neighbor> bounds(1, {shard.setting().goal.radius, ~Id{0}});
  std::vector<std::size_t> counts;
  // One at a time, since each may find the whole shard.
  for (Row row = 0; row < rows.ids.size(); ++row) counts.push_back(shard.search(rows.points.gather({&row, 1}), bounds).neighbors.size());
  Probes probes;
  for (const Id id : rows.ids) probes.emplace_back(id, 0);
  for (const std::vector<std::size_t>& part : gather_all(transport, counts)) {
    for (std::size_t i = 0; i < part.size(); ++i) probes[i].second += static_cast<double>(part[i]);
  }
  std::ranges::sort(probes);
  return probes;
}

void check_room(const GraphRequest& request, double edges) {
  constexpr double kLeastBytesPerEdge = 6;
  std::error_code unknown;
  const std::uintmax_t available = std::filesystem::space(std::filesystem::absolute(request.output).parent_path(), unknown).available;
  if (edges * kLeastBytesPerEdge <= static_cast<double>(available)) return;
  throw InputError("{}: the graph would have about {:.3g} edges and take over {:.3g} GB, but its disk has {:.3g} GB free; use a smaller {}",
                   request.output.string(), edges, edges * kLeastBytesPerEdge / 1e9, static_cast<double>(available) / 1e9,
                   request.k ? "-k" : "--radius");
}

}  // namespace

std::vector<Id> plan_passes(Transport& transport, const Plan& plan, Shard& shard, const ZeroRows& zero_rows,
                            const GraphRequest& request, std::uint64_t total_rows) {
  Probes probes = request.k ? Probes{} : probe_radius(transport, plan, shard, total_rows);
  if (probes.empty()) probes.emplace_back(0, static_cast<double>(request.k.value_or(0)));
  probes.front().first = 0;
  probes.emplace_back(total_rows, 0);

  double edges = request.k ? 0 : static_cast<double>(zero_rows.total()) * static_cast<double>(zero_rows.answer().size());
  for (std::size_t i = 0; i + 1 < probes.size(); ++i) edges += static_cast<double>(probes[i + 1].first - probes[i].first) * probes[i].second;
  agree(transport, [&] {
    if (transport.rank() == 0) check_room(request, edges);
  });

  // In sorted data, one shard may own a whole range of ids, so a pass is sized for the ranks that share it: at
  // worst one.
  const auto budget = static_cast<double>(std::ranges::min(gather_all(transport, request.neighbors_per_pass)));
  if (edges <= budget * static_cast<double>(transport.size())) return {0, total_rows};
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
