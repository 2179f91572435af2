#include "coordinator/balance.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "src/core/parallel.h"
#include "src/index/search.h"

namespace rankcover {
namespace {

// Below this, moving the rows and building again takes longer than it saves.
constexpr double kTolerableLoad = 1.2;
// Storing and writing a row, in distance evaluations.
constexpr double kRowOverhead = 16;
// A radius may hold every row, and probing must stay quick.
constexpr double kMostProbedPairs = 1 << 28;

// The shard's points in the order of its groups, cut into stretches, with one point of each searched for.
class WorkProfile {
 public:
  WorkProfile(Shard& shard, std::size_t probes)
      : shard_(shard), costs_(std::min(probes, shard.points().size())) {
    if (costs_.empty()) return;
    const TileLayout& groups = shard.groups();
    std::vector<std::pair<std::size_t, Row>> chosen;
    for (std::size_t group = 0, passed = 0; group < groups.size(); passed += groups[group++].size()) {
      while (chosen.size() < costs_.size() && probed_place(chosen.size()) < passed + groups[group].size())
        chosen.emplace_back(group, groups[group][probed_place(chosen.size()) - passed]);
    }
    const SearchTask task{*shard.chosen().space, *shard.chosen().index, shard.setting().goal, {}};
    std::vector<std::optional<Searcher>> searchers(thread_count());
    parallel_for(chosen.size(), [&](std::size_t probe) {
      std::optional<Searcher>& searcher = searchers[thread_number()];
      if (!searcher) searcher.emplace(task);
      const std::uint64_t before = searcher->packet->work.evaluations;
      searcher->start(shard.points(), {&chosen[probe].second, 1});
      task.index.search(searcher->collector, chosen[probe].first);
      static_cast<void>(searcher->collector.finish(0));
      costs_[probe] = static_cast<double>(searcher->packet->work.evaluations - before);
    });
    for (const std::optional<Searcher>& searcher : searchers)
      shard.count(searcher ? searcher->packet->work : Work());
  }

  [[nodiscard]] double mean() const {
    return costs_.empty()
               ? 0
               : std::accumulate(costs_.begin(), costs_.end(), 0.0) / static_cast<double>(costs_.size());
  }

  // Twins share the work of their one point.
  [[nodiscard]] std::vector<float> row_weights(double overhead) const {
    std::vector<float> of_point(shard_.points().size());
    for (std::size_t group = 0, place = 0; group < shard_.groups().size(); ++group) {
      for (const Row point : shard_.groups()[group])
        of_point[point] = static_cast<float>(costs_[place++ * costs_.size() / of_point.size()]);
    }
    std::vector<Row> twins(of_point.size());
    std::vector<float> weights(shard_.ids().size());
    for (Row row = 0; row < weights.size(); ++row) ++twins[shard_.point_of(row)];
    for (Row row = 0; row < weights.size(); ++row) {
      const Row point = shard_.point_of(row);
      weights[row] = of_point[point] / static_cast<float>(twins[point]) + static_cast<float>(overhead);
    }
    return weights;
  }

 private:
  [[nodiscard]] std::size_t probed_place(std::size_t probe) const {
    const std::size_t begin = probe * shard_.points().size() / costs_.size();
    return begin + scramble(probe) % ((probe + 1) * shard_.points().size() / costs_.size() - begin);
  }

  const Shard& shard_;
  std::vector<double> costs_;
};

struct Load {
  double rows = 0;
  double evaluations = 0;
  double per_probe = 0;
};

}  // namespace

std::optional<std::vector<float>> weigh_uneven_rows(Transport& transport, Shard& shard, double most_growth) {
  // Where nothing is pruned, work goes by pairs of shards, and not by region.
  if (most_growth < kTolerableLoad || !on_all_ranks(transport, !shard.chosen().pairs_once))
    return std::nullopt;
  const auto points = static_cast<double>(shard.points().size());
  // A few probes clear most jobs. Only those that look uneven pay for more.
  const std::array<std::size_t, 3> stages{std::clamp<std::size_t>(shard.points().size() / 2048, 8, 32), 128,
                                          std::clamp<std::size_t>(shard.points().size() / 16, 256, 1024)};
  for (std::size_t stage = 0;; ++stage) {
    const WorkProfile profile(shard, stages[stage]);
    const std::vector<Load> loads = gather_all(
        transport, Load{static_cast<double>(shard.ids().size()), profile.mean() * points, profile.mean()});
    Load all;
    for (const Load& load : loads)
      all = {all.rows + load.rows, all.evaluations + load.evaluations,
             std::max(all.per_probe, load.per_probe)};
    const double mean = all.evaluations / std::max(1.0, all.rows);
    const double overhead = std::max(kRowOverhead, mean / (std::min(most_growth, 8.0) - 1));
    double busiest = 0;
    for (const Load& load : loads) busiest = std::max(busiest, load.evaluations + overhead * load.rows);
    if (busiest * static_cast<double>(loads.size()) <= kTolerableLoad * (mean + overhead) * all.rows)
      return std::nullopt;
    if (stage + 1 == stages.size() || all.per_probe * 1024 > kMostProbedPairs)
      return profile.row_weights(overhead);
  }
}

}  // namespace rankcover
