// Dense rows with their frame and a space of float tiles, and changes to them.
#pragma once

#include "src/distance/spaces/vector_spaces.h"
#include "src/index/approximate/approximate_index.h"
#include "tests/distance/awkward_points.h"
#include "tests/distance/naive_search.h"

namespace rankcover {

// Rows that fill a cube evenly.
inline Points cube_rows(std::size_t rows, std::size_t columns, std::uint64_t first_row = 0) {
  Points points(Kind::kFloats, columns, rows);
  for (std::size_t i = 0; i < rows * columns; ++i)
    points.values<float>()[i] = static_cast<float>(awkward::noise(first_row + i / columns, i % columns));
  return points;
}

struct FloatProblem : naive::Problem {
  explicit FloatProblem(const Points& rows, const MetricOptions& options = {})
      : Problem(options, rows, cube_rows(70, rows.columns(), 1 << 20)),
        frame(dynamic_cast<const VectorMetric&>(*metric), stored, stored.size()),
        space(make_float_space(stored, frame)) {}

  [[nodiscard]] std::unique_ptr<Index> build(std::string_view text,
                                             const EarlierIndex* earlier = nullptr) const {
    const Spec spec(text);
    return find_index(spec.name()).build(*space, {.spec = spec, .earlier = earlier});
  }

  void expect_exact(const Index& index, Goal goal, const naive::Answers& ranked) const {
    const std::vector<double> no_bounds(queries.size(), kInfinity);
    naive::expect_answers(*space, index, goal, ranked, [&](const SearchTask& task) {
      return search_outside(task, queries, all_rows(queries.size()), no_bounds);
    });
  }

  // The lists that an approximate index proposes, even at an effort for which a search would scan instead.
  [[nodiscard]] naive::Answers proposals(const ApproximateIndex& index, Goal goal) const {
    const Buffer<Row> rows = all_rows(queries.size());
    NearLists lists(rows.size(), goal.count, index.repeats());
    index.propose(*space->encode(queries, rows), goal, lists);
    lists.settle_all();
    naive::Answers found(rows.size());
    for (const Row query : rows) {
      for (const Row row : lists.rows(query))
        found[query].push_back({metric->distance(queries[query], stored, row), row});
    }
    return found;
  }

  [[nodiscard]] naive::Answers true_nearest(std::size_t count) const {
    naive::Answers ranked = naive::rank_all(*this, queries);
    for (std::vector<Neighbor>& list : ranked) list.resize(count);
    return ranked;
  }

  Frame frame;
  std::unique_ptr<Space> space;
};

// An index of `before` rows, of which the first `removed` go. Then rows are added until there are `after`.
inline EarlierIndex shifted(const Index& index, Row before, Row removed, Row after) {
  EarlierIndex earlier;
  earlier.state = index.state();
  for (Row row = 0; row < before; ++row)
    earlier.new_rows.push_back(row < removed ? EarlierIndex::kRemoved : row - removed);
  for (Row row = before - removed; row < after; ++row) earlier.added.push_back(row);
  return earlier;
}

}  // namespace rankcover
