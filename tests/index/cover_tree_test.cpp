#include "src/index/cover/cover_tree.h"

#include <gtest/gtest.h>

#include "src/distance/spaces/vector_spaces.h"
#include "tests/distance/awkward_points.h"
#include "tests/distance/naive_search.h"
#include "tests/index/cover_invariants.h"

namespace rankcover {
namespace {

using awkward::Trouble;

struct Shape {
  const char* metric;
  Trouble trouble;
  std::size_t columns;
  double base;
  std::size_t bucket_size;
};

// Some rows with a space of their own, whose unit follows them.
struct Rows {
  Rows(const Shape& shape, Points values)
      : points(std::move(values)),
        metric(make_metric(naive::options_for(shape.metric), {points.kind(), points.columns()})),
        frame(dynamic_cast<const VectorMetric&>(*metric), points, points.size()),
        space(make_float_space(points, frame)) {}

  void expect_invariants(const CoverTree& tree) const {
    expect_cover_invariants(tree, points.size(), [&](Row a, Row b) {
      return metric->distance(points[a], points, b) * frame.unit();
    });
  }

  Points points;
  std::unique_ptr<Metric> metric;
  Frame frame;
  std::unique_ptr<Space> space;
};

class CoverTreeTest : public testing::TestWithParam<Shape> {
 protected:
  [[nodiscard]] static Points draw(std::size_t rows, std::uint64_t first_row = 0) {
    return awkward::make_points(Kind::kFloats, GetParam().trouble, rows, GetParam().columns, first_row);
  }
};

TEST_P(CoverTreeTest, ConstructionKeepsTheInvariants) {
  const Rows rows(GetParam(), draw(1200));
  const CoverTree tree = construct_cover_tree(*rows.space, GetParam().base, GetParam().bucket_size);
  rows.expect_invariants(tree);
  EXPECT_GT(tree.nodes.size(), 20U);
}

// Rounds remove a few rows, most of them, or the top of the tree, and the tree is saved after each.
TEST_P(CoverTreeTest, InsertionAndDeletionKeepTheInvariants) {
  const Shape shape = GetParam();
  naive::Dice dice;
  auto rows = std::make_unique<Rows>(shape, draw(300));
  CoverTree tree = construct_cover_tree(*rows->space, shape.base, shape.bucket_size);
  for (std::uint64_t round = 1; round <= 16 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    std::vector<Row> new_rows(rows->points.size());
    const std::size_t percent = std::array<std::size_t, 5>{0, 3, 30, 90, 100}[dice.below(5)];
    for (Row& row : new_rows) row = dice.below(100) < percent ? EarlierIndex::kRemoved : 0;
    for (std::size_t node = 0; round % 3 == 0 && node < std::min<std::size_t>(4, tree.nodes.size()); ++node)
      new_rows[tree.nodes[node].point] = EarlierIndex::kRemoved;
    std::vector<Row> kept;
    for (Row row = 0; row < new_rows.size(); ++row) {
      if (new_rows[row] == EarlierIndex::kRemoved) continue;
      new_rows[row] = static_cast<Row>(kept.size());
      kept.push_back(row);
    }
    Points points = rows->points.gather(kept);
    // Half of the time they repeat earlier rows.
    points.append(draw(1 + dice.below(200), round % 2 * 1000 * round));
    const Buffer<Row> all = all_rows(points.size());

    const IndexState saved = state_of(tree, *rows->space);
    rows = std::make_unique<Rows>(shape, std::move(points));
    tree = cover_tree_from(saved, *rows->space);
    revise_cover_tree(tree, *rows->space, new_rows, std::span(all).subspan(kept.size()), shape.bucket_size);
    rows->expect_invariants(tree);
  }
}

TEST(CoverTree, GrowsNodesFromOneRowAndLeavesTheOldOnesInPlace) {
  const Shape shape{"euclidean", Trouble::kNone, 3, 1.3, 8};
  const Rows one(shape, awkward::make_points(Kind::kFloats, shape.trouble, 1, 3));
  const Rows many(shape, awkward::make_points(Kind::kFloats, shape.trouble, 600, 3));
  CoverTree tree =
      cover_tree_from(state_of(construct_cover_tree(*one.space, 1.3, 8), *one.space), *many.space);
  const Buffer<Row> rows = all_rows(600);
  revise_cover_tree(tree, *many.space, std::span(rows).first(1), std::span(rows).subspan(1), 8);
  many.expect_invariants(tree);
  EXPECT_EQ(tree.nodes.front().point, 0U);
  for (const CoverTree::Node& node : tree.nodes) EXPECT_LT(node.bucket.size(), 8U);
}

INSTANTIATE_TEST_SUITE_P(Shapes, CoverTreeTest,
                         testing::Values(Shape{"euclidean", Trouble::kNone, 2, 2, 1},
                                         Shape{"euclidean", Trouble::kNone, 30, 1.3, 8},
                                         Shape{"euclidean", Trouble::kOutliers, 3, 1.5, 64},
                                         Shape{"euclidean", Trouble::kLattice, 4, 1.5, 4},
                                         Shape{"manhattan", Trouble::kFarClusters, 6, 2, 4},
                                         Shape{"chebyshev", Trouble::kTiny, 3, 4, 1}));

}  // namespace
}  // namespace rankcover
