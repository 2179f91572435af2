#include "src/index/lsh/design.h"

#include <map>

#include "src/index/approximate/visits.h"
#include "src/index/lsh/hashes.h"
#include "src/index/search.h"

namespace rankcover {
namespace {

// Weights by length, in bins a few percent wide.
class Histogram {
 public:
  void add(double length, double weight) {
    bins_[length > 0 ? std::exp2(std::round(32 * std::log2(length)) / 32) : 0] += weight;
    total_ += weight;
  }
  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] const std::map<double, double>& bins() const { return bins_; }

  // Of the lengths above 0, or 1 if there are none.
  [[nodiscard]] double median() const {
    double left = (total_ - (bins_.contains(0) ? bins_.at(0) : 0)) / 2;
    for (const auto& [length, weight] : bins_) {
      if (length == 0) continue;
      left -= weight;
      if (left <= 0) return length;
    }
    return 1;
  }

 private:
  std::map<double, double> bins_;
  double total_ = 0;
};

// Rows for each query: those that are sought, and all.
struct Lengths {
  Histogram sought;
  Histogram all;
};

// Near rows decide how full a query's buckets are, and a random sample has none, so they are found exactly.
Lengths sample_lengths(const Space& space, const Index& scan, Goal goal, Work& work) {
  const Points& points = space.points();
  const Buffer<Row> queries = sample_rows(points.size(), kLanes);
  const Buffer<Row> others = sample_rows(points.size(), 256);
  const std::size_t sought = goal.by_radius() ? 256 : std::min<std::size_t>(goal.count, 4096);
  const double each = 1 / static_cast<double>(queries.size());
  Lengths lengths;
  std::vector<double> distances(others.size());
  const auto take = [&](std::span<const Row> rows, NeighborLists& found) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const RowBytes query = points[rows[i]];
      for (std::size_t rank = 0; rank < found[i].size(); ++rank) {
        const auto [distance, row] = found[i][rank];
        if (row == rows[i]) continue;
        lengths.all.add(space.metric().length(query, distance), each);
        if (rank < sought && distance <= goal.radius)
          lengths.sought.add(space.metric().length(query, distance), each);
      }
      space.metric().distances(query, points, others, distances.data());
      for (const double distance : distances) {
        if (distance > found[i].back().distance)
          lengths.all.add(space.metric().length(query, distance),
                          each * static_cast<double>(points.size()) / static_cast<double>(others.size()));
      }
    }
  };
  // One packet, so one thread delivers.
  work += search_rows({space, scan, {.count = std::max<std::size_t>(sought, 256)}, take}, points, queries);
  work.evaluations += queries.size() * others.size();
  if (lengths.sought.total() == 0)
    lengths.sought.add(goal.by_radius() ? space.metric().length(points[0], goal.radius) : 0, 1);
  return lengths;
}

// Collision probabilities with their weights.
using Chances = std::vector<std::pair<double, double>>;

Chances chances_of(const Histogram& lengths, HashFamily family, double width, std::size_t hashes) {
  Chances chances;
  for (const auto& [length, weight] : lengths.bins())
    chances.emplace_back(std::pow(collision_probability(family, length, width), hashes), weight);
  return chances;
}

// The weight of the rows that share a bucket with the query in some table.
double retrieved(const Chances& chances, double tables) {
  double sum = 0;
  for (const auto& [chance, weight] : chances) sum += weight * (1 - std::pow(1 - chance, tables));
  return sum;
}

double tables_to_retrieve(const Chances& chances, double weight) {
  double tables = 1;
  while (tables < 1e6 && retrieved(chances, tables) < weight) tables *= 1.25;
  return tables;
}

}  // namespace

LshDesign design_tables(const Space& space, const Index& scan, const Blueprint& blueprint, Work& work) {
  // Beyond this many tables' worth, further probes of the same tables stand in for more of them.
  constexpr double kUsualTables = 16;
  constexpr double kWorthOfProbing = 6;
  constexpr double kProbeCycles = 200;
  const HashFamily family = space.metric().hash_family();
  const Spec& spec = blueprint.spec;
  const Lengths lengths = sample_lengths(space, scan, blueprint.goal, work);

  std::vector<double> widths{
      family == HashFamily::kBitSampling ? static_cast<double>(space.points().columns()) : 1};
  if (has_cells(family)) {
    const double near = std::clamp(lengths.sought.median(), 1e-150, 1e150);
    widths = {2 * near, 3 * near, 4 * near, 6 * near, 10 * near};
    if (const std::optional<double> width = spec.number("width")) widths = {*width};
  }
  const double hash_cycles = 12 + 8 * space.cycles_per_pair();

  LshDesign best{};
  double least = kInfinity;
  const auto fewest = static_cast<std::size_t>(spec.number("hashes").value_or(1));
  const std::size_t most = spec.number("hashes") ? fewest : LshDesign::kMostHashes;
  for (const double width : widths) {
    for (std::size_t hashes = fewest; hashes <= most; ++hashes) {
      const Chances sought = chances_of(lengths.sought, family, width, hashes);
      const double tables = tables_to_retrieve(sought, 0.9 * lengths.sought.total());
      if (tables > kWorthOfProbing * kUsualTables && best.hashes != 0) break;
      const double bucket = retrieved(chances_of(lengths.all, family, width, hashes), 1);
      // In a small set, hashing costs more than it saves. It must still leave most rows out.
      const double seen = std::max(1.0, 2 * tables * bucket / static_cast<double>(space.points().size()));
      const double cycles =
          tables * (kProbeCycles + visit_cycles(space) + bucket * space.cycles_per_pair()) +
          std::min(tables, kUsualTables) * (visit_cycles(space) + static_cast<double>(hashes) * hash_cycles);
      if (cycles * seen >= least) continue;
      least = cycles * seen;
      best = {hashes,
              static_cast<std::size_t>(
                  spec.number("tables").value_or(std::clamp(std::ceil(tables), 6.0, kUsualTables))),
              width};
    }
  }
  return best;
}

}  // namespace rankcover
