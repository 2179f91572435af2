// Every registered index, on every dense space and instruction set, against sorting all the distances.
#include <gtest/gtest.h>

#include "src/distance/spaces/vector_spaces.h"
#include "tests/distance/awkward_points.h"
#include "tests/distance/naive_search.h"

namespace rankcover {
namespace {

using awkward::Trouble;

struct Dense : naive::Problem {
  Dense(const MetricOptions& options, Kind kind, Trouble trouble, std::size_t rows, std::size_t columns)
      : Problem(options, awkward::make_points(kind, trouble, rows, columns),
                awkward::make_points(kind, trouble, 70, columns, rows)),
        frame(dynamic_cast<const VectorMetric&>(*metric), stored, rows) {}

  void expect_exact_on(
      const std::function<std::unique_ptr<Space>(const Points&, const Frame&)>& make_space) const {
    naive::expect_exact_searches(*this, [&] { return make_space(stored, frame); });
  }

  Frame frame;
};

const MetricOptions kEuclidean = naive::options_for("euclidean");

TEST(Conformance, FloatTiles) {
  for (const Trouble trouble : awkward::kTroubles) {
    SCOPED_TRACE(static_cast<int>(trouble));
    Dense(kEuclidean, trouble == Trouble::kLattice ? Kind::kFloats : Kind::kDoubles, trouble, 220, 3)
        .expect_exact_on(make_float_space);
  }
}

TEST(Conformance, OnePointAndOneFullTile) {
  for (const std::size_t rows : {1U, 64U, 65U})
    Dense(kEuclidean, Kind::kFloats, Trouble::kNone, rows, 2).expect_exact_on(make_float_space);
}

TEST(Conformance, MoreDuplicatesThanAShortlistHolds) {
  Dense(kEuclidean, Kind::kFloats, Trouble::kLattice, 500, 1).expect_exact_on(make_float_space);
}

TEST(Conformance, SixtyFourDimensions) {
  Dense(kEuclidean, Kind::kFloats, Trouble::kLattice, 130, 64).expect_exact_on(make_float_space);
}

// Columns after the first few are flags, of which some follow the first column and some never change.
Points with_flags(std::size_t rows, std::size_t wide_columns, std::uint64_t first_row) {
  const std::size_t columns = wide_columns + 27;
  Points points = awkward::make_points(Kind::kFloats, Trouble::kNone, rows, columns, first_row);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span<float> values = points.values<float>().subspan(row * columns, columns);
    for (std::size_t flag = 0; flag < 27; ++flag) {
      const bool set =
          flag < 20 ? values[0] > static_cast<float>(flag) / 10 - 1 : first_row != 0 && row % 3 == 0;
      values[wide_columns + flag] = set ? 0.25F : 0;
    }
  }
  return points;
}

TEST(Conformance, ColumnsThatATilesRowsShare) {
  for (const auto& [metric, wide_columns] :
       {std::pair{"euclidean", 6U}, {"manhattan", 6U}, {"chebyshev", 6U}, {"euclidean", 70U}}) {
    SCOPED_TRACE(testing::Message() << metric << " " << wide_columns);
    const naive::Problem problem(naive::options_for(metric), with_flags(200, wide_columns, 0),
                                 with_flags(70, wide_columns, 200));
    const Frame frame(dynamic_cast<const VectorMetric&>(*problem.metric), problem.stored, 200);
    naive::expect_exact_searches(problem, [&] { return make_float_space(problem.stored, frame); });
  }
}

TEST(Conformance, OtherNormsWithWeightsAndPeriods) {
  for (const char* metric : {"euclidean", "manhattan", "chebyshev", "minkowski:p=3"}) {
    SCOPED_TRACE(metric);
    const MetricOptions options{.spec = Spec(metric), .weights = {2, 0.5, 0}, .box = {1.5, 0, 2}};
    Dense(options, Kind::kFloats, Trouble::kNone, 200, 3).expect_exact_on(make_float_space);
  }
}

TEST(Conformance, ByteTiles) {
  Dense(kEuclidean, Kind::kBytes, Trouble::kNone, 200, 21).expect_exact_on(make_exact_byte_space);
  Dense(kEuclidean, Kind::kFloats, Trouble::kLattice, 200, 6).expect_exact_on(make_exact_byte_space);
}

TEST(Conformance, Sketches) {
  for (const auto sketch : {make_sketch_space, make_fine_sketch_space}) {
    const auto make = [&](const Points& points, const Frame& frame) { return sketch(points, frame, {}); };
    Dense(kEuclidean, Kind::kFloats, Trouble::kNearTies, 200, 21).expect_exact_on(make);
    Dense(naive::options_for("dot"), Kind::kFloats, Trouble::kNone, 200, 12).expect_exact_on(make);
  }
}

TEST(Conformance, ProjectedSketches) {
  for (const Kind kind : {Kind::kBytes, Kind::kDoubles}) {
    const Dense dense(kEuclidean, kind, Trouble::kNone, 200, 64);
    const auto axes = find_principal_axes(dense.frame, dense.stored, /*total_rows=*/1'000'000);
    ASSERT_TRUE(axes);
    const Projection projection(dense.frame, *axes);
    naive::expect_exact_searches(dense, [&] { return make_projected_space(dense.stored, projection); });
  }
}

TEST(Conformance, ConvoysOverSeveralBlocks) {
  const Dense dense(kEuclidean, Kind::kFloats, Trouble::kNone, 2500, 5);
  const std::unique_ptr<Space> space = make_float_space(dense.stored, dense.frame);
  const naive::Answers own = naive::rank_all(dense, dense.stored);
  for (const IndexEntry& entry : index_registry()) {
    if (!entry.fits(*dense.metric)) continue;
    const std::unique_ptr<Index> index = entry.build(*space, {Spec(entry.name)});
    const ConvoyRoute route(*space, *index);
    naive::expect_answers(*space, *index, {.count = 9}, own, [&](SearchTask task) {
      task.route = &route;
      return search_stored(task);
    });
  }
}

}  // namespace
}  // namespace rankcover
