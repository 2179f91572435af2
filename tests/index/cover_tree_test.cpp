#include "src/index/cover/cover_tree.h"

#include <gtest/gtest.h>

#include "src/distance/spaces/vector_spaces.h"
#include "tests/distance/awkward_points.h"
#include "tests/distance/naive_search.h"

namespace rankcover {
namespace {

using awkward::Trouble;

// The tree is built from float32 keys, and checked here against the reference function.
constexpr double kRounding = 1e-5;

struct Shape {
  const char* metric;
  Trouble trouble;
  std::size_t columns;
  double base;
  std::size_t bucket_size;
};

class CoverTreeTest : public testing::TestWithParam<Shape> {
 protected:
  [[nodiscard]] double length(Row a, Row b) const {
    return metric->distance(points[a], points, b) * frame.unit();
  }

  Points points = awkward::make_points(Kind::kFloats, GetParam().trouble, 1200, GetParam().columns);
  std::unique_ptr<Metric> metric =
      make_metric(naive::options_for(GetParam().metric), {points.kind(), points.columns()});
  Frame frame{dynamic_cast<const VectorMetric&>(*metric), points, points.size()};
  CoverTree tree =
      construct_cover_tree(*make_float_space(points, frame), GetParam().base, GetParam().bucket_size);
};

TEST_P(CoverTreeTest, HoldsEveryRowOnceAndEveryNodeUnderOneParent) {
  std::vector<Row> rows;
  std::vector<Row> reached{0};
  for (const CoverTree::Node& node : tree.nodes) {
    rows.push_back(node.point);
    rows.insert(rows.end(), node.bucket.begin(), node.bucket.end());
    reached.insert(reached.end(), node.children.begin(), node.children.end());
  }
  std::ranges::sort(rows);
  std::ranges::sort(reached);
  EXPECT_TRUE(std::ranges::equal(rows, all_rows(points.size())));
  EXPECT_TRUE(std::ranges::equal(reached, all_rows(tree.nodes.size())));
  EXPECT_GT(tree.nodes.size(), 20U);
}

// A parent is in the level above its child's top, and by nesting in every level below.
TEST_P(CoverTreeTest, LevelsNestAndCoverTheNext) {
  for (const CoverTree::Node& parent : tree.nodes) {
    for (const std::uint32_t index : parent.children) {
      const CoverTree::Node& child = tree.nodes[index];
      ASSERT_LT(child.top, parent.top);
      ASSERT_LE(length(parent.point, child.point), tree.radius_at(child.top + 1) * (1 + kRounding));
    }
  }
}

TEST_P(CoverTreeTest, NodesAreSeparatedAcrossEachWholeLevel) {
  for (std::size_t a = 0; a < tree.nodes.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const int highest_shared = std::min(tree.nodes[a].top, tree.nodes[b].top);
      ASSERT_GT(length(tree.nodes[a].point, tree.nodes[b].point),
                tree.radius_at(highest_shared) * (1 - kRounding));
    }
  }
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
