// Checks every index that fits a metric against sorting all the distances.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "src/core/sampling.h"
#include "src/distance/kernels/simd.h"
#include "src/distance/metrics/registry.h"
#include "src/index/registry.h"
#include "src/index/search.h"

namespace rankcover::naive {

// The same numbers with every standard library.
class Dice {
 public:
  std::size_t below(std::size_t bound) { return scramble(++rolls_) % bound; }

 private:
  std::uint64_t rolls_ = 0;
};

// Stored rows and queries from elsewhere, prepared by their metric.
struct Problem {
  Problem(const MetricOptions& options, Points stored_rows, Points query_rows)
      : metric(make_metric(options, {stored_rows.kind(), stored_rows.columns()})),
        stored(std::move(stored_rows)),
        queries(std::move(query_rows)) {
    std::vector<Id> ids(std::max(stored.size(), queries.size()));
    std::iota(ids.begin(), ids.end(), 0);
    metric->prepare(stored, ids);
    metric->prepare(queries, ids);
    metric->set_longest(metric->measure_longest(stored));
  }

  std::unique_ptr<Metric> metric;
  Points stored;
  Points queries;
};

inline MetricOptions options_for(std::string_view metric, bool packed = false) {
  return {.spec = Spec(metric), .weights = {}, .box = {}, .packed = packed};
}

inline void on_every_instruction_set(const std::function<void()>& check) {
  for (const std::string& name : available_simd()) {
    SCOPED_TRACE(name);
    limit_simd(name);
    check();
  }
  limit_simd(available_simd().front());
}

using Answers = std::vector<std::vector<Neighbor>>;

inline Answers rank_all(const Problem& problem, const Points& queries) {
  const Buffer<Row> rows = all_rows(problem.stored.size());
  std::vector<double> distances(rows.size());
  Answers ranked(queries.size());
  for (std::size_t query = 0; query < queries.size(); ++query) {
    problem.metric->distances(queries[query], problem.stored, rows, distances.data());
    for (const Row row : rows) ranked[query].push_back({distances[row], row});
    std::ranges::sort(ranked[query]);
  }
  return ranked;
}

inline void expect_answers(const Space& space, const Index& index, Goal goal, const Answers& ranked,
                           const std::function<Work(const SearchTask&)>& search) {
  Answers found(ranked.size());
  search({space, index, goal, [&](std::span<const Row> rows, NeighborLists& best) {
            for (std::size_t i = 0; i < rows.size(); ++i)
              found[rows[i]].assign(best[i].begin(), best[i].end());
          }});
  for (std::size_t query = 0; query < ranked.size(); ++query) {
    std::vector<Neighbor> expected = ranked[query];
    std::erase_if(expected, [&](const Neighbor& neighbor) { return neighbor.distance > goal.radius; });
    expected.resize(std::min(expected.size(), goal.count));
    ASSERT_TRUE(found[query] == expected)
        << "query " << query << ", count " << goal.count << ", radius " << goal.radius;
  }
}

// The radii are distances that occur, so that rows lie on the boundary.
inline void expect_exact_searches(const Problem& problem,
                                  const std::function<std::unique_ptr<Space>()>& make_space = {}) {
  const Answers own = rank_all(problem, problem.stored);
  const Answers outside = rank_all(problem, problem.queries);
  const std::vector<double> no_bounds(problem.queries.size(), kInfinity);
  const std::vector<Neighbor>& typical = own[own.size() / 2];
  const std::vector<Goal> goals{{.count = 7},
                                {.radius = typical[typical.size() / 50].distance},
                                {.count = 1},
                                {.count = 90},
                                {.radius = typical[typical.size() / 2].distance}};
  std::size_t round = 0;
  on_every_instruction_set([&] {
    const std::unique_ptr<Space> space =
        make_space ? make_space() : problem.metric->make_space(problem.stored);
    ASSERT_NE(space, nullptr);
    std::size_t turn = round++;
    for (const IndexEntry& entry : index_registry()) {
      // Without an effort, an approximate index is a scan.
      if (!entry.fits(*problem.metric) || !entry.effort.empty()) continue;
      // The other trees share the kernels and the traversal of these. Each takes one instruction set, and
      // only the goals at which it prunes.
      const bool thorough =
          entry.name == "scan" || entry.name == "kd" || entry.name == "cover" || entry.name == "inverted";
      if (!thorough && turn++ % available_simd().size() != 0) continue;
      SCOPED_TRACE(entry.name);
      const std::unique_ptr<Index> index = entry.build(*space, {Spec(entry.name)});
      for (const Goal goal : std::span(goals).first(thorough ? goals.size() : 2)) {
        expect_answers(*space, *index, goal, own, [](const SearchTask& task) { return search_stored(task); });
        expect_answers(*space, *index, goal, outside, [&](const SearchTask& task) {
          return search_outside(task, problem.queries, all_rows(problem.queries.size()), no_bounds);
        });
        if (thorough && can_search_pairs_once(*space, *index, goal))
          expect_answers(*space, *index, goal, own,
                         [](const SearchTask& task) { return search_pairs_once(task); });
      }
    }
  });
}

}  // namespace rankcover::naive
