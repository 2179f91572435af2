#include "src/index/approximate/approximate_index.h"

#include "src/core/parallel.h"
#include "src/distance/kernels/selection.h"

namespace rankcover {
namespace {

bool take_exact_keys(const QuerySet& queries, std::size_t query, std::span<const Row> rows,
                     std::span<double> distances, Work& work) {
  thread_local Buffer<float> keys;
  keys.resize(rows.size());
  queries.measure(query, rows, keys.data(), work);
  std::ranges::transform(keys, distances.begin(), [](double key) { return std::sqrt(key); });
  return std::ranges::all_of(keys, [](float key) { return key < 0x1p24F; });
}

class BatchSearch {
 public:
  BatchSearch(const SearchTask& task, const ApproximateIndex& index, const Points& points,
              std::span<const Row> rows, std::span<const double> bounds)
      : task_(task),
        bounds_(bounds),
        full_(std::min(task.goal.count, task.space.points().size())),
        queries_(task.space.encode(points, rows)),
        lists_(rows.size(), task.goal.by_radius() ? Goal::kAll : list_width(task.space.rough(), full_),
               index.repeats()) {
    if (task.goal.by_radius()) limit_to_radius();
    work_ = index.propose(*queries_, task.goal, lists_);
  }

  Work finish() {
    work_ += sum_work(queries_->size(), kLanes,
                      [&](std::size_t begin, std::size_t end, Work& work) { deliver(begin, end, work); });
    scan_for_short_lists();
    return work_;
  }

 private:
  [[nodiscard]] double bound_of(std::size_t query) const {
    return bounds_.empty() ? task_.goal.radius : std::min(task_.goal.radius, bounds_[query]);
  }
  [[nodiscard]] bool is_short(std::size_t query) const {
    return bound_of(query) == kInfinity && lists_.rows(query).size() < full_;
  }

  void limit_to_radius() {
    parallel_ranges(queries_->size(), 16 * kLanes, [&](std::size_t begin, std::size_t end) {
      const std::unique_ptr<Packet> packet = task_.space.make_packet();
      for (std::size_t query = begin; query < end; ++query) {
        packet->load(queries_->points(), queries_->rows().subspan(query, 1), Role::kQuery);
        lists_.set_limit(query, task_.space.limit_for(*packet, 0, bound_of(query)));
      }
    });
  }

  void deliver(std::size_t begin, std::size_t end, Work& work) {
    thread_local NeighborLists answers;
    answers.clear();
    PerLane<Row> answered;

    for (std::size_t query = begin; query < end; ++query) {
      lists_.settle(query);
      if (is_short(query)) continue;
      answered[answers.size()] = queries_->rows()[query];
      verify(*queries_, query, lists_.rows(query), task_.goal.count, bound_of(query), answers, work);
    }
    task_.deliver({answered.data(), answers.size()}, answers);
  }

  void scan_for_short_lists() {
    std::vector<Row> rows;
    for (std::size_t query = 0; query < queries_->size(); ++query) {
      if (is_short(query)) rows.push_back(queries_->rows()[query]);
    }
    work_ += search_rows(task_, queries_->points(), rows);
    work_.fallback_rows += rows.size();
  }

  const SearchTask& task_;
  std::span<const double> bounds_;
  std::size_t full_;
  std::unique_ptr<QuerySet> queries_;
  NearLists lists_;
  Work work_;
};

}  // namespace

const ApproximateIndex* approximate_index_of(const SearchTask& task) {
  const auto* index = dynamic_cast<const ApproximateIndex*>(&task.index);
  return index != nullptr && task.goal.effort > 0 ? index : nullptr;
}

Work search_approximately(const SearchTask& task, const Points& points, std::span<const Row> rows,
                          std::span<const double> bounds) {
  // Large batches fill the packets. This many list entries and visits take about 100 MB.
  constexpr double kEntries = 1 << 23;
  const ApproximateIndex& index = *approximate_index_of(task);
  if (index.exhausted_by(task.goal)) {
    Work work = search_rows(task, points, rows, bounds);
    work.fallback_rows =
        bounds.empty() ? rows.size() : static_cast<std::size_t>(std::ranges::count(bounds, kInfinity));
    return work;
  }
  const double each =
      index.visits_each(task.goal) + static_cast<double>(task.goal.by_radius() ? 64 : task.goal.count);
  const auto batch = static_cast<std::size_t>(std::clamp(kEntries / each, 256.0, 0x1p19));
  Work work;
  for (std::size_t first = 0; first < rows.size(); first += batch) {
    task.report(static_cast<double>(first) / static_cast<double>(rows.size()));
    const std::size_t count = std::min(batch, rows.size() - first);
    work += BatchSearch(task, index, points, rows.subspan(first, count),
                        bounds.empty() ? bounds : bounds.subspan(first, count))
                .finish();
  }
  return work;
}

std::size_t list_width(bool rough_keys, std::size_t count) {
  return rough_keys ? count + count / 8 + 3 : count;
}

void verify(const QuerySet& queries, std::size_t query, std::span<const Row> candidates, std::size_t count,
            double bound, NeighborLists& out, Work& work) {
  thread_local Buffer<double> storage;
  storage.resize(candidates.size());
  const std::span<double> distances = storage;
  if (!queries.exact(query) || !take_exact_keys(queries, query, candidates, distances, work)) {
    const Points& points = queries.space().points();
    queries.space().metric().distances(queries[query], points, candidates, distances.data());
    work.add_pairs(candidates.size(), reference_pair_cycles(points));
  }
  const std::size_t start = out.neighbors.size();
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (distances[i] <= bound) out.neighbors.push_back({distances[i], candidates[i]});
  }
  const std::span<Neighbor> found = std::span(out.neighbors).subspan(start);
  sort_nearly_sorted(found);
  out.neighbors.resize(start + std::min(count, found.size()));
  out.offsets.push_back(out.neighbors.size());
}

}  // namespace rankcover
