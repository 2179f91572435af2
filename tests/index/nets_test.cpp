#include <gtest/gtest.h>

#include <set>

#include "src/index/nets/navigating_net.h"
#include "tests/index/dense_problem.h"

namespace rankcover {
namespace {

void expect_nets(const NavigatingNet& net, RowLengths& lengths) {
  const std::span<const NavigatingNet::Member> members = net.members();
  std::size_t links = 0;
  for (const NavigatingNet::Member& member : members) {
    if (member.top != CoverTree::kRootTop) {
      ASSERT_GT(members[member.parent].top, member.top);
      ASSERT_LT(lengths(member.row, members[member.parent].row), std::ldexp(2.0F, member.top)) << "covering";
    }
    for (std::uint32_t other = 0; other < members.size(); ++other) {
      if (&members[other] == &member) continue;
      const float length = lengths(member.row, members[other].row);
      ASSERT_GE(length, std::ldexp(1.0F, std::min(member.top, members[other].top))) << "separation";
      // The member is in the net of each scale from here down, and the other in the next finer one.
      const int coarsest = std::min(member.top - 1, members[other].top) + 1;
      for (int scale = coarsest; length <= std::ldexp(NavigatingNet::kReach, scale); --scale, ++links)
        ASSERT_EQ(std::ranges::count(member.list(scale).links, other, &NavigatingNet::Link::member), 1);
    }
  }
  EXPECT_EQ(net.links(), links);
}

TEST(NavigatingNets, AreSeparatedAndCoveringAndListAllWithinReach) {
  using awkward::Trouble;
  for (const Trouble trouble : {Trouble::kNone, Trouble::kOutliers, Trouble::kLattice}) {
    SCOPED_TRACE(static_cast<int>(trouble));
    const FloatProblem problem(awkward::make_points(Kind::kFloats, trouble, 250, 3));
    RowLengths lengths(*problem.space);
    NavigatingNet net(*problem.space);
    for (Row row = 0; row < 250; ++row) {
      const bool twin =
          std::ranges::any_of(all_rows(row), [&](Row other) { return lengths(row, other) == 0; });
      ASSERT_EQ(net.insert(row), !twin);
    }
    expect_nets(net, lengths);
  }
}

TEST(NavigatingNets, KeepTheirMembersThroughAChangeAndStayExact) {
  const FloatProblem before(cube_rows(900, 3));
  const FloatProblem after(cube_rows(800, 3, 300));
  const std::unique_ptr<Index> old = before.build("nets:bucket=8");
  const EarlierIndex earlier = shifted(*old, 900, 300, 800);
  const std::unique_ptr<Index> index = after.build("nets:bucket=8", &earlier);
  std::set<Row> members;
  for (const CoverTree::Node& node : cover_tree_from(index->state(), *after.space).nodes)
    members.insert(node.point);
  for (const CoverTree::Node& node : cover_tree_from(old->state(), *before.space).nodes)
    EXPECT_TRUE(node.point < 300 || members.contains(node.point - 300));
  after.expect_exact(*index, {.count = 5}, after.true_nearest(5));
}

TEST(NavigatingNets, StopGrowingWhereEveryMemberListsEveryOther) {
  const FloatProblem problem(cube_rows(2000, 40));
  const std::unique_ptr<Index> index = problem.build("nets:bucket=1");
  EXPECT_LT(cover_tree_from(index->state(), *problem.space).nodes.size(), 600U);
  problem.expect_exact(*index, {.count = 5}, problem.true_nearest(5));
}

}  // namespace
}  // namespace rankcover
