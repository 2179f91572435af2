#include "coordinator/store/scatter.h"

#include "coordinator/collectives.h"
#include "shard/locations.h"
#include "shard/sections.h"
#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/boxes.h"

namespace rankcover {
namespace {

struct Inquiry {
  Points queries;
  std::vector<Neighbor> bounds;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(queries, bounds);
  }
};

// All ranks' queries are searched as one batch, in which more of them lie near each other.
std::vector<NeighborLists> serve(Shard& shard, std::vector<Inquiry> inquiries) {
  Inquiry all;
  std::vector<std::size_t> counts;
  for (Inquiry& inquiry : inquiries) {
    counts.push_back(inquiry.bounds.size());
    if (all.bounds.empty()) {
      all = std::move(inquiry);
    } else if (!inquiry.bounds.empty()) {
      all.queries.append(std::exchange(inquiry.queries, {}));
      all.bounds.insert(all.bounds.end(), inquiry.bounds.begin(), inquiry.bounds.end());
    }
  }
  std::vector<NeighborLists> replies(inquiries.size());
  if (all.bounds.empty()) return replies;
  NeighborLists found = shard.search_scattered(all.queries, all.bounds);
  for (std::size_t rank = 0, query = 0; rank < replies.size(); ++rank) {
    if (counts[rank] == all.bounds.size()) {
      replies[rank] = std::move(found);
      break;
    }
    for (const std::size_t end = query + counts[rank]; query < end; ++query)
      replies[rank].push_back(found[query]);
  }
  return replies;
}

}  // namespace

Scatter::Scatter(Transport& transport, const Chart& chart, std::span<const std::unique_ptr<Shard>> shards)
    : transport_(transport), chart_(chart), shards_(shards) {
  const bool alone = transport.size() == 1 && shards.size() == 1;
  std::vector<Address> own;
  for (std::size_t place = 0; place < shards.size(); ++place) {
    if (!alone && shards[place]->points().size() != 0)
      own.push_back({transport.rank(), place, shards[place]->bounding_box()});
  }
  addresses_ = join_over_ranks(transport, own);
  for (const Address& address : addresses_) most_places_ = std::max(most_places_, address.place + 1);
}

NeighborLists Scatter::answer(const Points& queries, Goal goal) {
  for (const std::unique_ptr<Shard>& shard : shards_) shard->aim(goal);
  if (transport_.size() == 1 && shards_.size() == 1)
    return shards_.front()->search_scattered(queries,
                                             std::vector<Neighbor>(queries.size(), {goal.radius, ~Id{0}}));

  const Locations located(chart_, queries, Role::kQuery);
  Answers answers(queries.size(), goal, queries.size() * (goal.by_radius() ? 16 : goal.count));
  std::vector<std::size_t> homes(queries.size(), addresses_.size());
  Routes routes(addresses_.size());
  if (!goal.by_radius() && !addresses_.empty()) {
    for (Row query = 0; query < queries.size(); ++query) {
      // Where boxes say nothing, a query's own bytes spread the work without regard to its batch.
      const std::uint64_t tie_breaker =
          checksum_of(queries[query].first(std::min<std::size_t>(256, queries[query].size())));
      std::pair<double, std::uint64_t> least;
      for (std::size_t shard = 0; shard < addresses_.size(); ++shard) {
        const std::pair gap(located.gap(query, addresses_[shard].box), scramble(tie_breaker + shard));
        if (shard == 0 || gap < least) std::tie(least, homes[query]) = std::pair(gap, shard);
      }
      routes[homes[query]].push_back(query);
    }
    ask(queries, std::exchange(routes, Routes(addresses_.size())), answers);
  }

  PerLane<float> limits{};
  for (std::size_t first = 0; first < queries.size(); first += kLanes) {
    const std::size_t count = std::min(kLanes, queries.size() - first);
    for (std::size_t lane = 0, query = first; lane < count; ++lane, ++query)
      limits[lane] = chart_.limit_for(queries[query], answers.bound(query).distance, located.error(query));
    for (std::size_t shard = 0; shard < addresses_.size(); ++shard) {
      LaneMask reaching = lanes_reaching_box(chart_.axes(), located.lead(first / kLanes),
                                             addresses_[shard].box.data(), limits.data(), first_lanes(count));
      while (reaching != 0) {
        const auto query = static_cast<Row>(first + pop_lane(reaching));
        if (homes[query] != shard) routes[shard].push_back(query);
      }
    }
  }
  ask(queries, routes, answers);
  return answers.lists();
}

// Each rank serves one of its shards at a time, so it never holds more than one copy of the batch.
void Scatter::ask(const Points& queries, const Routes& routes, Answers& answers) {
  for (std::size_t place = 0; place < most_places_; ++place) {
    std::vector<Inquiry> inquiries(transport_.size());
    std::vector<std::span<const Row>> asked(transport_.size());
    for (std::size_t shard = 0; shard < addresses_.size(); ++shard) {
      if (addresses_[shard].place != place || routes[shard].empty()) continue;
      const std::size_t rank = addresses_[shard].rank;
      asked[rank] = routes[shard];
      inquiries[rank].queries = queries.gather(asked[rank]);
      for (const Row query : asked[rank]) inquiries[rank].bounds.push_back(answers.bound(query));
    }
    inquiries = trade(transport_, std::move(inquiries));
    const std::vector<NeighborLists> replies =
        trade(transport_, place < shards_.size() ? serve(*shards_[place], std::move(inquiries))
                                                 : std::vector<NeighborLists>(transport_.size()));
    for (std::size_t rank = 0; rank < replies.size(); ++rank) {
      parallel_ranges(asked[rank].size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) answers.merge(asked[rank][i], replies[rank][i]);
      });
    }
  }
}

}  // namespace rankcover
