#include "coordinator/descent/leaves.h"

#include "coordinator/collectives.h"
#include "src/core/random.h"
#include "src/index/approximate/quick_space.h"
#include "src/index/approximate/rank_cover_tree.h"

namespace rankcover {
namespace {

// How many times the mean size a leaf may have.
constexpr std::size_t kCrowding = 3;

// The first teams are of neighbouring ranks, whose regions touch. Later ones are from all over.
std::vector<std::size_t> team_of(const Transport& transport, std::size_t round) {
  const std::size_t teams = (transport.size() + kTeam - 1) / kTeam;
  const auto number = [&](std::size_t rank) {
    return round == 0 ? rank * teams / transport.size() : scramble(rank + (round << 32)) % teams;
  };
  std::vector<std::size_t> team;
  for (std::size_t rank = 0; rank < transport.size(); ++rank) {
    if (number(rank) == number(transport.rank())) team.push_back(rank);
  }
  return team;
}

template <class T>
std::vector<T> share_with(Transport& transport, std::span<const std::size_t> team, const T& value) {
  std::vector<T> copies(transport.size());
  for (const std::size_t rank : team) copies[rank] = value;
  return trade(transport, std::move(copies));
}

// In many dimensions, a leader that is a little nearer the centre than the rest is the nearest to nearly
// every point. Among equally central leaders, points follow those on their own side.
void keep_middling(const Draft& draft, std::vector<Row>& points, std::size_t count) {
  std::vector<std::pair<float, Row>> remoteness;
  remoteness.reserve(points.size());
  for (const Row point : points) remoteness.emplace_back(0, point);
  std::vector<float> keys(points.size());
  Work unused;
  for (const Row query : sample_rows(draft.size(), 64)) {
    draft.queries().measure(query, points, keys.data(), unused);
    for (std::size_t i = 0; i < points.size(); ++i) remoteness[i].first += keys[i];
  }
  std::ranges::sort(remoteness);
  points.resize(count);
  for (std::size_t i = 0; i < count; ++i) points[i] = remoteness[(remoteness.size() - count) / 2 + i].second;
}

Points draw_leaders(const Draft& draft, std::span<const std::size_t> team, LeafShape shape,
                    RandomStream random) {
  constexpr std::size_t kChoice = 4;
  const std::size_t step = shape.points_per_leader / (shape.alike_leaders ? kChoice : 1);
  std::vector<Row> own;
  for (std::size_t first = 0; first < draft.size(); first += step)
    own.push_back(draft.order[first + random.below(std::min(step, draft.size() - first))]);
  if (shape.alike_leaders && !own.empty()) keep_middling(draft, own, (own.size() + kChoice - 1) / kChoice);
  Points leaders;
  for (const Points& part : share_with(draft.transport(), team, draft.shard().points().gather(own))) {
    if (part.size() != 0) leaders.append(part);
  }
  return leaders;
}

// Each point's leaders, nearest first, and its key to each.
struct Following {
  RowLists leaders;
  Buffer<float> keys;
};

Following follow_leaders(Draft& draft, const Points& leaders, std::size_t fan_out, const Spec& spec,
                         std::uint64_t seed) {
  constexpr std::size_t kBatch = 1 << 13;
  Following following;
  if (draft.size() == 0) return following;
  const Setting& setting = draft.shard().setting();
  const std::unique_ptr<Space> space = make_quick_space(leaders, setting.metric, setting.frame, spec);
  const RankCoverTree tree(*space, {Spec("rct"), seed});
  draft.work += tree.construction_work();
  const std::span<const Row> all = draft.queries().rows();
  for (std::size_t first = 0; first < all.size(); first += kBatch) {
    const std::span<const Row> some = all.subspan(first, std::min(kBatch, all.size() - first));
    NearLists nearest(some.size(), fan_out, tree.repeats());
    draft.work += tree.propose(*space->encode(draft.shard().points(), some),
                               {.count = 1, .effort = static_cast<double>(fan_out + 2)}, nearest);
    nearest.settle_all();
    for (std::size_t i = 0; i < some.size(); ++i) {
      following.leaders.push_back(nearest.rows(i));
      following.keys.insert(following.keys.end(), nearest.keys(i).begin(), nearest.keys(i).end());
    }
  }
  return following;
}

// A leader that very many points follow, as one near the centre of high-dimensional data is, keeps only the
// nearest as members. The others still visit.
RowLists members_of(const Following& following, std::size_t leaders, std::size_t most) {
  using Follower = std::pair<float, Row>;
  auto followers = Lists<Follower>::collect(leaders, [&](const auto& put) {
    for (Row point = 0; point < following.leaders.size(); ++point) {
      for (std::size_t i = following.leaders.starts[point]; i < following.leaders.starts[point + 1]; ++i)
        put(following.leaders.items[i], Follower{following.keys[i], point});
    }
  });
  RowLists members;
  for (std::size_t leader = 0; leader < leaders; ++leader) {
    std::span<Follower> leaf = followers.edit(leader);
    if (leaf.size() > most) {
      std::ranges::nth_element(leaf, leaf.begin() + static_cast<std::ptrdiff_t>(most));
      leaf = leaf.first(most);
    }
    for (const auto& [key, point] : leaf) members.items.push_back(point);
    members.close();
  }
  return members;
}

}  // namespace

bool compare_within_leaves(Draft& draft, LeafShape shape, const Spec& spec, std::uint64_t seed,
                           std::size_t round) {
  Transport& transport = draft.transport();
  const std::vector<std::size_t> team = team_of(transport, round);
  const Points leaders = draw_leaders(draft, team, shape, {seed + round, transport.rank()});
  const Following following = follow_leaders(draft, leaders, shape.fan_out, spec, seed + round);
  const RowLists members =
      members_of(following, leaders.size(), kCrowding * shape.fan_out * shape.points_per_leader);
  draft.order = RowLists::collect(leaders.size(), [&](const auto& put) {
                  for (Row point = 0; point < draft.size(); ++point)
                    put(following.leaders[point].front(), point);
                }).items;

  const Draft::Serve visit = [&](const QuerySet& queries, const RowLists& leaves, NearLists& lists) {
    return visit_buckets(queries, leaves.inverted(leaders.size()), members, lists, draft.first());
  };
  if (draft.size() != 0) draft.work += visit(draft.queries(), following.leaders, draft.lists);
  std::size_t turned_away = 0;
  for (const std::size_t count : gather_all(transport, following.keys.size() - members.items.size()))
    turned_away += count;
  const bool crowded = 8 * turned_away > shape.fan_out * draft.total();
  if (transport.size() == 1) return crowded;

  std::vector<std::uint8_t> present(leaders.size());
  for (std::size_t leader = 0; leader < leaders.size(); ++leader)
    present[leader] = members[leader].empty() ? 0 : 1;
  const std::vector<std::vector<std::uint8_t>> present_on = share_with(transport, team, present);
  draft.in_pieces(draft.order, team.size(), [&](std::span<const Row> points) {
    std::vector<Wishes> by_rank(transport.size());
    for (const std::size_t rank : team) {
      for (const Row point : rank == transport.rank() ? std::span<const Row>() : points) {
        for (const Row leader : following.leaders[point]) {
          if (present_on[rank][leader] != 0) by_rank[rank].add(point, leader);
        }
      }
    }
    draft.consult(by_rank, visit);
  });
  return crowded;
}

}  // namespace rankcover
