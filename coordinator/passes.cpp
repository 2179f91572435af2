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

// How many neighbours rows have, by id.
class ListLengths {
 public:
  ListLengths(Probes probes, std::uint64_t total_rows) : probes_(std::move(probes)) {
    probes_.front().first = 0;
    probes_.emplace_back(total_rows, 0);
    mean_ = total() / static_cast<double>(total_rows);
  }

  [[nodiscard]] double longest() const { return std::ranges::max(probes_ | std::views::values); }

  [[nodiscard]] double total() const {
    double sum = 0;
    for (std::size_t i = 0; i + 1 < probes_.size(); ++i)
      sum += static_cast<double>(probes_[i + 1].first - probes_[i].first) * probes_[i].second;
    return sum;
  }

  // The longest range from `begin` in which the shard's rows have at most `most` neighbours, or else one row.
  // Returns its end, and their number.
  [[nodiscard]] std::pair<Id, double> fill(const Shard& shard, Id begin, Id end, double most) const {
    double held = 0;
    for (std::size_t i = 0; i + 1 < probes_.size(); ++i) {
      const Id from = std::max(begin, probes_[i].first);
      const Id to = std::min(end, probes_[i + 1].first);
      if (from >= to) continue;
      // One probe says little about the rows near it, so none counts for less than the mean.
      const double each = std::max(probes_[i].second, mean_) + 1;
      const auto [first, last] = shard.rows_between(from, to);
      const double fitting = std::max(held == 0 ? 1.0 : 0.0, std::floor((most - held) / each));
      if (fitting < last - first)
        return {shard.ids()[first + static_cast<Row>(fitting)], held + fitting * each};
      held += (last - first) * each;
    }
    return {end, held};
  }

 private:
  Probes probes_;
  double mean_ = 0;
};

// Each pass goes on until some rank is full.
std::vector<Pass> cut_passes(Transport& transport, const Shard& shard, const ListLengths& lengths,
                             Id total_rows, double most) {
  std::vector<Pass> passes;
  for (Id begin = 0; begin < total_rows; begin = passes.back().end)
    passes.push_back({begin, transport.least(lengths.fill(shard, begin, total_rows, most).first)});
  return passes;
}

// Passes thin the packets out. That costs little where keeping long lists is most of a query's work, and then
// saves much memory, which is itself slow to come by.
double quickest_pass(Transport& transport, const Shard& shard, const SearchRequest& search, Id total_rows) {
  const double cycles = most_over_ranks(transport, shard.cycles_per_query());
  const double rows_each = static_cast<double>(total_rows) / static_cast<double>(transport.size());
  if (!search.k) return std::max(0x1p23, (cycles < 5000 ? 12 : 64) * rows_each);
  return cycles < 100 * static_cast<double>(*search.k) ? std::max(0x1p24, 34 * rows_each) : kInfinity;
}

}  // namespace

Schedule plan_passes(Transport& transport, const Plan& plan, Shard& shard, const ZeroRows& zero_rows,
                     const GraphRequest& request, const MemoryBudget& memory, std::uint64_t total_rows) {
  const auto check_room = [&](double edges) {
    agree(transport, [&] {
      if (transport.rank() == 0) check_graph_room(request.output.path, edges, !request.search.k);
    });
  };
  Probes probes;
  Schedule schedule;
  if (!request.search.k) {
    // A few probes are enough to refuse a radius that is far too large, which makes each of them slow.
    probes = probe_radius(transport, plan, shard, 8);
    check_room(
        probes.empty() ? 0 : std::ranges::min(probes | std::views::values) * static_cast<double>(total_rows));
    probes = probe_radius(transport, plan, shard, std::clamp<std::uint64_t>(total_rows / 256, 8, 512));
    schedule.edges = static_cast<double>(zero_rows.total()) * static_cast<double>(zero_rows.answer().size());
  }
  if (probes.empty()) probes.emplace_back(0, static_cast<double>(request.search.k.value_or(0)));
  const ListLengths lengths(std::move(probes), total_rows);
  schedule.edges += lengths.total();
  check_room(schedule.edges);

  const double own = lengths.fill(shard, 0, total_rows, kInfinity).second;
  const SearchRoom room = memory.room_beside(shard, lengths.longest() + 1, own);
  const double most = std::min(room.neighbors, static_cast<double>(request.neighbors_per_pass));
  const double quickest = std::min(most, quickest_pass(transport, shard, request.search, total_rows));
  schedule.passes = cut_passes(transport, shard, lengths, total_rows, quickest);
  // In sorted data a pass may keep only one rank busy, so there are as few as memory allows.
  const double if_even = most_over_ranks(transport, own / quickest);
  if (static_cast<double>(schedule.passes.size()) > 1 + 1.25 * if_even)
    schedule.passes = cut_passes(transport, shard, lengths, total_rows, most);
  schedule.passes.front().whole = schedule.passes.size() == 1 && room.pairs_once;
  schedule.batch_edges = room.batch_edges;

  double held = 0;
  for (const Pass& pass : schedule.passes)
    held = std::max(held, lengths.fill(shard, pass.begin, pass.end, kInfinity).second);
  schedule.peak_bytes = most_over_ranks(
      transport, std::max(memory.peak_bytes(), room.fixed_bytes + held * room.bytes_per_neighbor));
  return schedule;
}

}  // namespace rankcover
