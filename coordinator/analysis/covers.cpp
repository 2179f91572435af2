#include "coordinator/analysis/covers.h"

#include "coordinator/analysis/drawn_rows.h"
#include "coordinator/collectives.h"
#include "src/core/parallel.h"
#include "src/distance/numbering.h"
#include "src/index/approximate/lists.h"

namespace rankcover {
namespace {

// Balls of up to this many rows are listed in full. Larger ones are known by their sampled rows.
constexpr std::uint64_t kListedRows = 16384;

struct SampledBall {
  int scale;
  std::vector<Id> members;  // The centre, then others in a random order.
};

// From the smallest ball that holds a different row, to the first whose half holds all.
std::vector<SampledBall> balls_round(RowBytes centre, Id id, std::span<const Neighbor> nearest, bool complete,
                                     const Ruler& ruler, const OwnedRows& sample, std::uint64_t seed,
                                     std::size_t most_members) {
  const double reach = complete ? kInfinity : ruler.radius(centre, nearest.back().distance);
  // A counting sort on the lots is shuffle enough.
  const Buffer<Neighbor> listed =
      Lists<Neighbor>::collect(4 * kListedRows, [&](const auto& put) {
        for (const Neighbor& row : nearest)
          put(lot_of(seed, row.id) % (4 * kListedRows), Neighbor{ruler.radius(centre, row.distance), row.id});
      }).items;

  std::vector<double> radii;
  ruler.measure(centre, sample.points, all_rows(sample.ids.size()), radii);
  Buffer<Neighbor> sampled(radii.size());
  for (std::size_t i = 0; i < radii.size(); ++i) sampled[i] = {radii[i], sample.ids[i]};

  double least = kInfinity;
  double most = 0;
  for (const Buffer<Neighbor>* rows : {&listed, &std::as_const(sampled)}) {
    for (const Neighbor& row : *rows) {
      if (row.distance > 0) least = std::min(least, row.distance);
      most = std::max(most, row.distance);
    }
  }
  std::vector<SampledBall> balls;
  for (int scale = std::ilogb(least); most > 0 && std::ldexp(0.25, scale) < most; ++scale) {
    const double radius = std::ldexp(1.0, scale);
    std::vector<Id>& members = balls.emplace_back(SampledBall{scale, {id}}).members;
    for (const Neighbor& row : radius < reach ? listed : sampled) {
      if (members.size() == most_members) break;
      if (row.distance <= radius && row.id != id) members.push_back(row.id);
    }
  }
  return balls;
}

}  // namespace

std::vector<DoublingScale> measure_doubling(Transport& transport, ShardSet& shards, const Ruler& ruler,
                                            const OwnedRows& sample, std::uint64_t rows, std::uint64_t seed) {
  // A cover compares up to half the square of its members.
  const double dearness = pair_dearness(sample.points);
  const auto most_members = static_cast<std::size_t>(std::max(128.0, 1024 / std::sqrt(dearness)));
  const auto ball_centres = static_cast<std::size_t>(std::max(8.0, 32 / dearness));
  const OwnedRows centres = deal_rows(transport, sample, ball_centres);
  shards.aim({.count = std::min(rows, kListedRows)});
  const NeighborLists nearest = shards.answer(centres.points);
  std::vector<std::vector<SampledBall>> by_centre(nearest.size());
  parallel_for(nearest.size(), [&](std::size_t i) {
    by_centre[i] = balls_round(centres.points[i], centres.ids[i], nearest[i], rows <= kListedRows, ruler,
                               sample, seed, most_members);
  });

  std::vector<const SampledBall*> balls;
  Numbering numbers;
  std::vector<Id> ids;
  for (const std::vector<SampledBall>& some : by_centre) {
    for (const SampledBall& ball : some) {
      balls.push_back(&ball);
      for (const Id id : ball.members) {
        if (numbers.add(id) > ids.size()) ids.push_back(id);
      }
    }
  }
  const Points stored = fetch_stored(transport, shards, ids);

  std::vector<BallCover> covers(balls.size());
  parallel_for(balls.size(), [&](std::size_t i) {
    const auto& [scale, members] = *balls[i];
    std::vector<Row> places(members.size());
    std::ranges::transform(members, places.begin(), [&](Id id) { return numbers[id] - 1; });
    const std::size_t count = count_cover(ruler, stored, places, std::ldexp(0.5, scale));
    covers[i] = {scale, static_cast<std::uint32_t>(members.size()), static_cast<std::uint32_t>(count)};
  });
  return doubling_by_scale(join_over_ranks(transport, covers), std::min(ball_centres, sample.ids.size()));
}

}  // namespace rankcover
