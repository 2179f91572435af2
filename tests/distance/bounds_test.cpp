// Properties of the filters themselves: whatever rounding does, a row within a distance is within its limit.
#include <gtest/gtest.h>

#include "src/distance/kernels/boxes.h"
#include "src/distance/spaces/vector_spaces.h"
#include "tests/distance/awkward_points.h"
#include "tests/distance/naive_search.h"

namespace rankcover {
namespace {

using awkward::Trouble;

constexpr std::size_t kRows = 200;

// Scans with the tightest limits that still promise each lane one particular row.
void expect_row_kept(const Space& space, const Tiles& tiles, Packet& packet, Row row) {
  PerLane<float> limits{};
  for (std::size_t lane = 0; lane < packet.rows().size(); ++lane) {
    limits[lane] =
        space.limit_for(packet, lane, space.metric().distance(packet.query(lane), space.points(), row));
  }
  Shortlists kept;
  LaneMask found = 0;
  const std::size_t tile = row / kTileRows;
  kept.drain(tiles.scan(packet, packet.lanes(), tile, {limits.data()}, kept), tiles.layout()[tile],
             [&](std::size_t lane, float key, std::size_t place) {
               if (place != row % kTileRows) return;
               found |= lane_bit(lane);
               // The other direction: the row's key must leave room for any row that is as near.
               const double distance = space.metric().distance(packet.query(lane), space.points(), row);
               EXPECT_GE(space.scale().widen(key, packet.errors[lane]),
                         space.limit_for(packet.query(lane), distance, 0) * 0.999F);
             });
  ASSERT_EQ(found, packet.lanes()) << space.describe() << ", row " << row;

  const Axes& axes = space.chart()->axes();
  std::vector<float> box(2 * axes.count);
  space.locate({&row, 1}, box.data(), 2, nullptr);
  space.locate({&row, 1}, box.data() + 1, 2, nullptr);
  ASSERT_EQ(lanes_reaching_box(axes, packet.lead.data(), box.data(), limits.data(), packet.lanes()),
            packet.lanes())
      << space.describe() << ", box of row " << row;
}

void expect_true_bounds(const naive::Problem& problem, const Space& space) {
  const std::unique_ptr<Tiles> tiles = space.pack(TileLayout(all_rows(kRows)));
  const std::unique_ptr<Packet> packet = space.make_packet();
  for (const Points* queries : {&problem.stored, &problem.queries}) {
    packet->load(*queries, all_rows(23), Role::kQuery);
    for (const Row row : {0U, 1U, 5U, 22U, 63U, 64U, 102U, 150U, 199U})
      expect_row_kept(space, *tiles, *packet, row);
  }
}

struct Checked {
  int sketches = 0;
  int fine_sketches = 0;
  int exact_bytes = 0;
  int projections = 0;
};

void check_every_space(const naive::Problem& problem, Checked& checked) {
  const Frame frame(dynamic_cast<const VectorMetric&>(*problem.metric), problem.stored, kRows);
  const auto axes = find_principal_axes(frame, problem.stored, /*total_rows=*/1'000'000);
  const auto check = [&](const std::unique_ptr<Space>& space) {
    if (space) expect_true_bounds(problem, *space);
    return space ? 1 : 0;
  };
  naive::on_every_instruction_set([&] {
    check(make_float_space(problem.stored, frame));
    checked.sketches += check(make_sketch_space(problem.stored, frame));
    checked.fine_sketches += check(make_fine_sketch_space(problem.stored, frame));
    checked.exact_bytes += check(make_exact_byte_space(problem.stored, frame));
    if (!axes) return;
    const Projection projection(frame, *axes);
    checked.projections += check(make_projected_space(problem.stored, projection));
  });
}

TEST(Bounds, EuclideanFiltersNeverLoseARowWithinItsLimit) {
  Checked checked;
  std::uint64_t seed = 0;
  for (const Trouble trouble : awkward::kTroubles) {
    for (const Kind kind : {Kind::kBytes, Kind::kFloats, Kind::kDoubles}) {
      for (const std::size_t columns : {1U, 7U, 50U, 147U}) {
        SCOPED_TRACE(testing::Message()
                     << "trouble " << static_cast<int>(trouble) << ", " << name_of(kind) << " x " << columns);
        seed += 1000;
        // Queries with other troubles lie outside every range that the stored rows set.
        const Trouble other = columns == 50 ? Trouble::kOutliers : trouble;
        check_every_space(
            {naive::options_for("euclidean"), awkward::make_points(kind, trouble, kRows, columns, seed),
             awkward::make_points(kind, other, kRows, columns, seed + kRows)},
            checked);
      }
    }
  }
  EXPECT_GT(checked.sketches, 50);
  EXPECT_GT(checked.fine_sketches, 50);
  EXPECT_GT(checked.exact_bytes, 20);
  EXPECT_GT(checked.projections, 20);
}

TEST(Bounds, OtherMetricsFiltersNeverLoseARowWithinItsLimit) {
  Checked checked;
  for (const char* metric :
       {"manhattan", "chebyshev", "minkowski:p=1.5", "minkowski:p=40", "cosine", "angle", "dot"}) {
    for (const Trouble trouble : awkward::kTroubles) {
      SCOPED_TRACE(testing::Message() << metric << ", trouble " << static_cast<int>(trouble));
      check_every_space({naive::options_for(metric), awkward::make_points(Kind::kDoubles, trouble, kRows, 50),
                         awkward::make_points(Kind::kDoubles, trouble, kRows, 50, kRows)},
                        checked);
    }
  }
  EXPECT_GT(checked.projections, 5);
}

TEST(ReferenceFunctions, GiveTheSameBitsOnEveryInstructionSet) {
  for (const char* metric : {"euclidean", "manhattan", "chebyshev", "cosine", "angle", "dot"}) {
    for (const Kind kind : {Kind::kBytes, Kind::kFloats, Kind::kDoubles}) {
      const Points points = awkward::make_points(kind, Trouble::kMixedScales, 20, 43);
      const naive::Problem problem(naive::options_for(metric), points, points);
      const naive::Answers expected = naive::rank_all(problem, problem.queries);
      naive::on_every_instruction_set(
          [&] { EXPECT_TRUE(naive::rank_all(problem, problem.queries) == expected) << metric; });
    }
  }
}

}  // namespace
}  // namespace rankcover
