#include "coordinator/analysis/sweep_job.h"

#include <malloc.h>

#include <chrono>

#include "coordinator/accuracy/calibration.h"
#include "coordinator/analysis/drawn_rows.h"
#include "coordinator/collectives.h"
#include "coordinator/memory_budget.h"
#include "src/core/error.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

constexpr std::array<std::string_view, 2> kReferences{"scan", "cover"};
constexpr double kEffortForFullLists = 64;
constexpr std::array kEpsilons{0.25, 0.5, 1.0, 2.0, 4.0};

std::string with_parameter(const Spec& index, const std::string& parameter) {
  return index.text() + (index.text().find(':') == std::string::npos ? ":" : ",") + parameter;
}

Tradeoff at_effort(const Spec& index, double effort) {
  const std::string setting = fmt::format("{}={}", find_index(index.name()).effort, effort);
  return {setting, "--index " + (given_effort(index) ? index.text() : with_parameter(index, setting)),
          effort};
}

Tradeoff at_epsilon(const Spec& index, double epsilon) {
  if (epsilon == 0) return {"", "--index " + index.text()};
  return {fmt::format("epsilon={}", epsilon), fmt::format("--index {} --epsilon {}", index.text(), epsilon),
          0, epsilon};
}

// Doubles while recall is poor, and then goes 2, 3, 4, 6, 8, 12 and so on.
double next_effort(const Tradeoff& last) {
  if (last.effort < 2 || last.accuracy.recall() < 0.5) return 2 * last.effort;
  return std::exp2(std::ilogb(last.effort)) == last.effort ? 1.5 * last.effort : last.effort / 3 * 4;
}

class SweepJob {
 public:
  SweepJob(Transport& transport, const SweepRequest& request, Holdings held)
      : transport_(transport), request_(request), held_(std::move(held)), full_(*request.search.k + 1) {}

  SweepOutcome run(JobObserver& observer) {
    const std::vector<Spec> indexes = choose_indexes();
    for (const Spec& index : indexes) {
      observer.progress("sweeping", static_cast<double>(outcome_.figures.curves.size()) /
                                        static_cast<double>(indexes.size()));
      IndexCurve curve{.index = index.text(),
                       .reference = std::ranges::count(kReferences, index.text()) != 0,
                       .approximate = is_approximate(index)};
      curve.builds = curve.approximate ? request_.builds : 1;
      for (std::size_t build = 0; build < curve.builds; ++build) {
        observer.begin_phase("build");
        open(index, request_.search.seed + build, curve);
        observer.begin_phase("search");
        if (outcome_.queries == 0) find_truth();
        if (build != 0) {
          for (Tradeoff& point : curve.points) measure(point, build);
        } else {
          curve.points = curve.approximate ? sweep_effort(index) : sweep_epsilon(index);
        }
        outcome_.summary.distance_evaluations += counts().distance_evaluations;
      }
      outcome_.figures.curves.push_back(std::move(curve));
    }
    return outcome_;
  }

 private:
  std::vector<Spec> choose_indexes() {
    std::vector<Spec> asked(kReferences.begin(), kReferences.end());
    asked.insert(asked.end(), request_.indexes.begin(), request_.indexes.end());
    for (const IndexEntry& entry : index_registry()) {
      if (request_.indexes.empty() && !entry.graph_only) asked.emplace_back(entry.name);
    }
    const std::unique_ptr<Metric> metric = held_.schema.metric();
    agree(transport_, [&] {
      for (const Spec& index : request_.indexes) check_index_fits(index, *metric);
    });
    std::vector<Spec> chosen;
    for (const Spec& index : asked) {
      if (std::ranges::count(chosen, index.text(), &Spec::text) != 0) continue;
      if (index.name() == kAutoIndex || (find_index(index.name()).fits(*metric) && has_room_for(index)))
        chosen.push_back(index);
    }
    agree(transport_, [&] {
      if (chosen.empty() || chosen.front().text() != kReferences.front())
        throw InputError("{} Use more memory or more ranks", outcome_.figures.skipped.front());
    });
    return chosen;
  }

  // The rows are held three times: as read, in the shard, and in its tiles.
  bool has_room_for(const Spec& index) {
    const Points& points = held_.shards.front().rows.points;
    const auto rows = static_cast<double>(held_.rows);
    const double row_bytes = static_cast<double>(sum_over_ranks(transport_, points.bytes().size())) / rows;
    const double each =
        3 * row_bytes + find_index(index.name()).bytes_per_row({index, row_bytes, points.columns(), full_});
    const double needed = each * rows / static_cast<double>(transport_.size());
    const auto budget = static_cast<double>(transport_.least(request_.memory_bytes));
    if (needed <= budget) return true;
    outcome_.figures.skipped.push_back(
        fmt::format("There is no room for {}: it needs about {} a rank, of {}.", index.text(),
                    spell_size(needed), spell_size(budget)));
    return false;
  }

  // Until the slowest rank is done.
  double seconds_for(const std::function<void()>& step) {
    std::ignore = on_all_ranks(transport_, true);
    const auto start = std::chrono::steady_clock::now();
    step();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    return most_over_ranks(transport_, taken.count());
  }

  // All that `query` does between reading the rows and searching counts as building.
  void open(const Spec& index, std::uint64_t seed, IndexCurve& curve) {
    const auto resident = [] {
      malloc_trim(0);
      return static_cast<double>(resident_bytes());
    };
    shards_.reset();
    const double before = resident();
    Holdings copy = held_;
    copy.schema.search.index = index;
    copy.schema.search.seed = seed;
    const double seconds = seconds_for([&] { shards_.emplace(transport_, std::move(copy), false); });
    const auto rows = static_cast<double>(shards_->shards().front()->points().bytes().size());
    const auto builds = static_cast<double>(curve.builds);
    curve.build_seconds += seconds / builds;
    curve.memory_bytes += sum_over_ranks(transport_, std::max(rows, resident() - before)) / builds;
  }

  [[nodiscard]] JobSummary counts() const {
    JobSummary summary;
    shards_->summarize(summary);
    return summary;
  }

  void find_truth() {
    outcome_.summary = counts();
    outcome_.summary.distance_evaluations = 0;
    const OwnedRows drawn = draw_rows(transport_, *shards_, request_.queries, request_.search.seed);
    outcome_.queries = drawn.ids.size();
    agree(transport_, [&] {
      if (drawn.ids.empty()) throw InputError("{} has only zero vectors", request_.input.name());
    });
    queries_ = deal_rows(transport_, drawn, drawn.ids.size());
    shards_->aim({.count = full_});
    truth_ = shards_->answer(queries_.points);
  }

  [[nodiscard]] Accuracy judge(const NeighborLists& lists) const {
    Accuracy own;
    std::vector<Neighbor> found;
    std::vector<Neighbor> truth;
    for (std::size_t query = 0; query < lists.size(); ++query) {
      drop_self(lists[query], queries_.ids[query], full_, found);
      drop_self(truth_[query], queries_.ids[query], full_, truth);
      own.add(found, truth);
    }
    return sum_over_ranks(transport_, own);
  }

  // Joins the figures of the present build to those of the earlier ones.
  void measure(Tradeoff& point, std::size_t earlier_builds) {
    constexpr double kShortSeconds = 0.1;
    shards_->aim({.count = full_, .epsilon = point.epsilon, .effort = point.effort});
    NeighborLists lists;
    const auto search = [&] { lists = shards_->answer(queries_.points); };
    const JobSummary before = counts();
    std::vector<double> times{seconds_for(search)};
    const JobSummary after = counts();
    // One short run is at the mercy of the scheduler.
    while (times.front() < kShortSeconds && times.size() < 3) times.push_back(seconds_for(search));
    std::ranges::sort(times);

    const auto builds = static_cast<double>(earlier_builds + 1);
    const auto join = [&](double& mean, auto total) {
      mean += (static_cast<double>(total) / static_cast<double>(outcome_.queries) - mean) / builds;
    };
    join(point.seconds, times[times.size() / 2]);
    join(point.evaluations,
         sum_over_ranks(transport_, after.distance_evaluations - before.distance_evaluations));
    join(point.scanned, sum_over_ranks(transport_, after.fallback_rows - before.fallback_rows));
    point.accuracy += judge(lists);
    // Further builds answer the same queries, so they do not make the sample larger.
    point.recall_error = point.accuracy.recall_error() * std::sqrt(builds);
  }

  Tradeoff measured(Tradeoff point) {
    measure(point, 0);
    return point;
  }

  std::vector<Tradeoff> sweep_effort(const Spec& index) {
    if (const std::optional<double> effort = given_effort(index))
      return {measured(at_effort(index, *effort))};
    const double most_misses = std::min(0.002, (1 - request_.search.recall.value_or(kUsualRecall)) / 4);
    std::vector<Tradeoff> points;
    for (double effort = find_index(index.name()).effort_step; effort <= kMostEffort;) {
      const Tradeoff point = measured(at_effort(index, effort));
      // At too low an effort, an index owes its recall to the scans that finish short lists.
      if (!points.empty() && points.back().scanned > std::max(0.1, point.scanned)) points.pop_back();
      if (points.empty() || point.evaluations != points.back().evaluations) points.push_back(point);
      const bool at_end =
          1 - point.accuracy.recall() <= most_misses || point.evaluations >= static_cast<double>(held_.rows);
      // Scans at the first few efforts mean short lists rather than an exhausted index.
      if (at_end && (point.scanned == 0 || points.size() > 1 || effort >= kEffortForFullLists)) break;
      effort = next_effort(point);
    }
    return points;
  }

  // The largest epsilon shows whether the index makes any use of one.
  std::vector<Tradeoff> sweep_epsilon(const Spec& index) {
    std::vector<Tradeoff> points{measured(at_epsilon(index, 0))};
    if (!shards_->metric().symmetric() || index.name() == kReferences.front()) return points;
    const Tradeoff loosest = measured(at_epsilon(index, kEpsilons.back()));
    for (const double epsilon : kEpsilons) {
      if (points.back().evaluations == loosest.evaluations || points.back().accuracy.recall() < 0.5) break;
      points.push_back(epsilon == loosest.epsilon ? loosest : measured(at_epsilon(index, epsilon)));
    }
    return points;
  }

  Transport& transport_;
  const SweepRequest& request_;
  Holdings held_;
  std::uint64_t full_;  // A list's length with the row itself.
  std::optional<ShardSet> shards_;
  OwnedRows queries_;
  NeighborLists truth_;
  SweepOutcome outcome_;
};

}  // namespace

SweepOutcome run_sweep_job(Transport& transport, const SweepRequest& request, JobObserver& observer) {
  constexpr std::uint64_t kMostNeighbors = 1 << 26;
  SearchRequest search = request.search;
  agree(transport, [&] {
    check_search(search);
    search.recall.reset();
    for (const Spec& index : request.indexes) {
      search.index = index;
      check_indexable(search);
    }
  });
  search.index = Spec(kAutoIndex);
  const std::uint64_t k = (*search.k)++;
  observer.begin_phase("read");
  Holdings held = hold_data(transport, request.input, search);
  agree(transport, [&] {
    if (k >= held.rows) {
      throw InputError("k = {} is too large: {} has {} rows, so a row has at most {} neighbours", k,
                       request.input.name(), held.rows, held.rows - 1);
    }
    if (k > kMostNeighbors / std::min<std::uint64_t>(request.queries, held.rows))
      throw InputError("k times --sample must be at most {}", kMostNeighbors);
  });
  return SweepJob(transport, request, std::move(held)).run(observer);
}

}  // namespace rankcover
