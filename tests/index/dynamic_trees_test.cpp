// What sets each tree that grows by insertion apart, as its saved outline shows it.
#include <gtest/gtest.h>

#include <set>

#include "src/index/dynamic/outline.h"
#include "tests/index/dense_problem.h"

namespace rankcover {
namespace {

struct Subtree {
  std::size_t depth;
  std::uint32_t tag;
  std::vector<std::size_t> children{};
  std::vector<Row> rows{};
  std::vector<float> box{};

  [[nodiscard]] bool is_leaf() const { return children.empty(); }
  [[nodiscard]] std::size_t entries() const { return is_leaf() ? rows.size() : children.size(); }
};

// The nodes in preorder, with boxes on the chart's axes.
class Anatomy : public std::vector<Subtree> {
 public:
  Anatomy(const FloatProblem& problem, const Index& index) : problem_(problem), outline_(index.state()) {
    read(0);
  }
  Anatomy(const FloatProblem& problem, std::string_view spec) : Anatomy(problem, *problem.build(spec)) {}

  [[nodiscard]] std::set<std::set<Row>> leaves() const {
    std::set<std::set<Row>> leaves;
    for (const Subtree& node : *this) {
      if (node.is_leaf()) leaves.emplace(node.rows.begin(), node.rows.end());
    }
    return leaves;
  }

  [[nodiscard]] std::size_t meeting_siblings() const {
    std::size_t pairs = 0;
    for (const Subtree& node : *this) {
      for (const std::size_t a : node.children) {
        for (const std::size_t b : node.children) pairs += a < b && meet(at(a).box, at(b).box) ? 1 : 0;
      }
    }
    return pairs;
  }

  void expect_balanced(std::size_t least, std::size_t most) const {
    EXPECT_EQ(std::set(front().rows.begin(), front().rows.end()).size(), problem_.stored.size());
    EXPECT_EQ(front().rows.size(), problem_.stored.size());
    for (const Subtree& node : *this) {
      ASSERT_EQ(node.is_leaf(), node.depth == back().depth);
      ASSERT_LE(node.entries(), most);
      ASSERT_GE(node.entries(), node.depth == 0 ? 1 : least);
    }
  }

 private:
  static bool meet(const std::vector<float>& a, const std::vector<float>& b) {
    for (std::size_t low = 0; low < a.size(); low += 2) {
      if (a[low] > b[low + 1] || b[low] > a[low + 1]) return false;
    }
    return true;
  }

  std::size_t read(std::size_t depth) {
    const std::size_t node = size();
    const Outline::Node saved = outline_.nodes[node];
    emplace_back();
    Subtree here{depth, saved.tag};
    const std::size_t first_row = next_row_;
    next_row_ += saved.rows;
    for (std::size_t child = 0; child < saved.children; ++child) here.children.push_back(read(depth + 1));
    here.rows.assign(&outline_.rows[first_row], outline_.rows.data() + next_row_);
    for (const std::size_t column : problem_.frame.order()) {
      const auto along = [&](Row row) { return problem_.stored.row<float>(row)[column]; };
      const auto [low, high] = std::ranges::minmax(here.rows, {}, along);
      here.box.insert(here.box.end(), {along(low), along(high)});
    }
    at(node) = std::move(here);
    return node;
  }

  const FloatProblem& problem_;
  Outline outline_;
  std::size_t next_row_ = 0;
};

Points rows_of(std::initializer_list<std::array<float, 2>> places) {
  Points points(Kind::kFloats, 2);
  for (const auto& place : places) points.push_back(std::as_bytes(std::span(place)));
  return points;
}

Points lattice_rows(std::size_t rows, std::size_t columns) {
  return awkward::make_points(Kind::kFloats, awkward::Trouble::kLattice, rows, columns);
}

std::string with_small_nodes(std::string_view name, int size) {
  const bool paged =
      std::ranges::count(find_index(name).parameters, std::string_view("fanout"), &IndexParameter::name) != 0;
  const std::string text = std::to_string(size);
  return std::string(name) + ":leaf=" + text + (paged ? ",fanout=" + text : "");
}

constexpr std::array kGrown{"mtree", "quad", "r",    "rstar",  "rplus",  "x",
                            "ss",    "sr",   "lsdh", "zorder", "hilbert"};

struct LeastFill {
  const char* name;
  std::size_t of_twenty;
};
constexpr std::array kLeastFills{LeastFill{"r", 8},       LeastFill{"rstar", 8},   LeastFill{"ss", 8},
                                 LeastFill{"sr", 8},      LeastFill{"mtree", 5},   LeastFill{"rplus", 1},
                                 LeastFill{"zorder", 10}, LeastFill{"hilbert", 10}};

TEST(DynamicTrees, LeavesAreEquallyDeepAndNodesKeepTheirFillThroughChanges) {
  const FloatProblem before(cube_rows(1500, 3));
  const FloatProblem after(cube_rows(900, 3, 700));
  for (const auto& [name, least] : kLeastFills) {
    SCOPED_TRACE(name);
    const std::unique_ptr<Index> index = before.build(with_small_nodes(name, 20));
    const Anatomy tree(before, *index);
    EXPECT_EQ(tree.back().depth, 2U);
    tree.expect_balanced(least, 20);
    const EarlierIndex earlier = shifted(*index, 1500, 700, 900);
    Anatomy(after, *after.build(with_small_nodes(name, 20), &earlier)).expect_balanced(least, 20);
  }
}

TEST(DynamicTrees, AnUpdateLeavesMostLeavesAlone) {
  const FloatProblem before(cube_rows(1000, 3, 5));
  const FloatProblem after(cube_rows(1005, 3, 5));
  for (const char* name : {"r", "rstar", "x", "ss", "mtree"}) {
    // The new nodes are of another size, so a tree grown afresh would have other leaves.
    const std::unique_ptr<Index> index = before.build(with_small_nodes(name, 12));
    const EarlierIndex earlier = shifted(*index, 1000, 0, 1005);
    const auto old_leaves = Anatomy(before, *index).leaves();
    const auto leaves = Anatomy(after, *after.build(with_small_nodes(name, 13), &earlier)).leaves();
    const auto kept =
        std::ranges::count_if(leaves, [&](const auto& leaf) { return old_leaves.contains(leaf); });
    EXPECT_GT(static_cast<std::size_t>(kept), old_leaves.size() / 2) << name;
  }
}

TEST(DynamicTrees, DeepTreesAreExactWhenGrownOpenedAndChanged) {
  for (const std::size_t columns : {2U, 9U}) {
    const auto make = columns == 2 ? lattice_rows(600, 2) : cube_rows(600, columns);
    const FloatProblem before(make);
    const FloatProblem after(make.gather(std::span<const Row>(all_rows(600)).subspan(590)));
    const naive::Answers ranked = naive::rank_all(before, before.queries);
    for (const char* name : kGrown) {
      SCOPED_TRACE(name);
      const std::string spec = with_small_nodes(name, 4);
      const std::unique_ptr<Index> index = before.build(spec);
      const EarlierIndex same = shifted(*index, 600, 0, 600);
      before.expect_exact(*index, {.count = 5}, ranked);
      before.expect_exact(*before.build(spec, &same), {.radius = ranked[0][20].distance}, ranked);
      const EarlierIndex emptied = shifted(*index, 600, 590, 10);
      after.expect_exact(*after.build(spec, &emptied), {.count = 5}, after.true_nearest(5));
    }
  }
}

TEST(DynamicTrees, IdenticalRowsNeedNoDeepTree) {
  Points same(Kind::kFloats, 3, 3000);
  std::ranges::fill(same.values<float>(), 7);
  const FloatProblem problem(same);
  for (const char* name : kGrown) {
    const std::unique_ptr<Index> index = problem.build(name);
    EXPECT_LE(Anatomy(problem, *index).back().depth, 2U) << name;
    problem.expect_exact(*index, {.count = 3}, problem.true_nearest(3));
  }
}

TEST(RTree, TheQuadraticSplitStartsFromThePairThatWastesMost) {
  // Rows 0 and 1 are the furthest apart but span no area. From 2 and 3, each of them joins the nearer.
  const FloatProblem problem(rows_of({{0, 5}, {100, 5}, {20, 0}, {80, 10}, {21, 1}}));
  naive::on_every_instruction_set([&] {
    EXPECT_EQ(Anatomy(problem, "r:leaf=4").leaves(), (std::set<std::set<Row>>{{0, 2, 4}, {1, 3}}));
  });
}

TEST(DynamicTrees, OnlySomeTreesSpareASplitByForcedReinsertion) {
  // How many insertions of one row move another to a different leaf, without any split.
  const auto moves = [](const char* name) {
    const std::string spec = with_small_nodes(name, 8);
    std::size_t count = 0;
    for (Row rows = 100; rows < 200; ++rows) {
      const FloatProblem before(cube_rows(rows, 4));
      const FloatProblem after(cube_rows(rows + 1, 4));
      const std::unique_ptr<Index> index = before.build(spec);
      const EarlierIndex earlier = shifted(*index, rows, 0, rows + 1);
      std::set<std::set<Row>> leaves;
      for (std::set<Row> leaf : Anatomy(after, *after.build(spec, &earlier)).leaves()) {
        leaf.erase(rows);
        leaves.insert(leaf);
      }
      const std::set<std::set<Row>> old_leaves = Anatomy(before, *index).leaves();
      count += leaves.size() == old_leaves.size() && leaves != old_leaves ? 1 : 0;
    }
    return count;
  };
  for (const char* name : {"rstar", "ss", "sr"}) EXPECT_GT(moves(name), 0U) << name;
  for (const char* name : {"r", "x"}) EXPECT_EQ(moves(name), 0U) << name;
}

TEST(RStarTree, ItsBoxesMeetLessOftenThanGuttmans) {
  const FloatProblem problem(cube_rows(1500, 2));
  naive::on_every_instruction_set([&] {
    EXPECT_LT(2 * Anatomy(problem, "rstar:leaf=20").meeting_siblings(),
              Anatomy(problem, "r:leaf=20").meeting_siblings());
  });
}

TEST(DynamicTrees, SiblingsNeverMeetInTheTreesOfDisjointRegions) {
  for (const Points& rows : {cube_rows(1500, 2), cube_rows(1500, 6), lattice_rows(1500, 5)}) {
    const FloatProblem problem(rows);
    for (const char* name : {"rplus", "quad", "lsdh"})
      EXPECT_EQ(Anatomy(problem, with_small_nodes(name, 6)).meeting_siblings(), 0U) << name;
  }
}

TEST(XTree, GrowsSupernodesOnlyInManyDimensions) {
  const auto widest = [](std::size_t columns) {
    const FloatProblem problem(cube_rows(3000, columns));
    const Anatomy tree(problem, "x:leaf=20,fanout=20");
    tree.expect_balanced(7, 160);
    return std::ranges::max_element(tree, {}, &Subtree::entries)->entries();
  };
  EXPECT_LE(widest(2), 20U);
  EXPECT_GT(widest(12), 20U);
}

TEST(SrTree, PrunesMoreThanTheSameTreeOfSpheres) {
  const FloatProblem problem(cube_rows(3000, 5));
  const auto pairs = [&](const char* name) {
    return search_stored({*problem.space, *problem.build(name), {.count = 3}, [](auto, auto&) {}}).tile_pairs;
  };
  EXPECT_EQ(Anatomy(problem, "sr").leaves(), Anatomy(problem, "ss").leaves());
  EXPECT_LT(pairs("sr"), pairs("ss"));
  EXPECT_LT(pairs("ss"), 3000U * 3000U / 2);
}

TEST(MTree, PromotesThePairWithTheLeastLargerRadius) {
  const FloatProblem problem(rows_of({{0, 0}, {50, 0}, {10, 0}, {20, 0}, {51, 0}}));
  const Anatomy tree(problem, "mtree:leaf=4");
  EXPECT_EQ(tree.leaves(), (std::set<std::set<Row>>{{0, 2, 3}, {1, 4}}));
  EXPECT_TRUE(tree[1].tag == 2 || tree[2].tag == 2);
}

TEST(Quadtree, ACellDividesOnAllAxesAtOnce) {
  const FloatProblem problem(cube_rows(2000, 3));
  const Anatomy tree(problem, "quad");
  ASSERT_EQ(tree.front().children.size(), 8U);
  for (const std::size_t child : tree.front().children) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const float side = (tree[child].tag >> (2 - axis) & 1) != 0 ? 1 : 0;
      EXPECT_NEAR(tree[child].box[2 * axis], side - 1, 0.05);
      EXPECT_NEAR(tree[child].box[2 * axis + 1], side, 0.05);
    }
  }
}

TEST(LsdTree, TakesTheAxesInTurnButSkipsOneWithFewValues) {
  Points rows = cube_rows(2000, 3);
  // The widest column, and so the first axis.
  for (std::size_t row = 0; row < rows.size(); ++row) rows.values<float>()[3 * row] = row % 2 == 0 ? -9 : 9;
  const FloatProblem problem(rows);
  const Anatomy tree(problem, "lsdh");
  for (const Subtree& node : tree) {
    if (node.is_leaf()) continue;
    EXPECT_EQ(node.tag, 1 + node.depth % 2);
  }
}

}  // namespace
}  // namespace rankcover
