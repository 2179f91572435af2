#include "coordinator/own_graph.h"

#include "src/core/sampling.h"
#include "tests/coordinator/ranks.h"

namespace rankcover {
namespace {

TEST_F(Ranks, EachRankGetsBackItsOwnRowsThoughTheirIdsHaveGaps) {
  const OwnedRows all = [] {
    const Buffer<Row> numbers = all_rows(3000);
    return OwnedRows{deal_poker_hands(1, 0, numbers.size()), {numbers.begin(), numbers.end()}};
  }();
  // Of five ranks, the last brings nothing.
  std::vector<Row> own;
  for (const Row row : all_rows(3000)) {
    if (row / 170 % 4 % transport->size() == transport->rank()) own.push_back(row);
  }
  GraphRequest request;
  request.search.radius = 6;
  for (const std::optional<std::uint64_t> k : {std::optional<std::uint64_t>(), {6}}) {
    request.search.k = k;
    request.neighbors_per_pass = GraphRequest().neighbors_per_pass;
    const ShardGraph whole =
        find_shard_graph(*make_solo_transport(), request, {all, 3000, "hands", ""}, *this);
    EXPECT_GT(whole.summary.edges, 3000U);
    request.neighbors_per_pass = 2000;
    std::vector<Row> returned;
    const auto compare = [&](std::span<const GraphBatch> batches) {
      for (const GraphBatch& batch : batches) {
        for (std::size_t i = 0; i < batch.lists.size(); ++i) {
          returned.push_back(static_cast<Row>(batch.first_row + i));
          EXPECT_TRUE(std::ranges::equal(batch.lists[i], whole.rows.lists[returned.back()]));
        }
      }
    };
    const LoadedData data{all.gather(own), 3000, "hands", ""};
    EXPECT_EQ(stream_own_graph(*transport, request, data, compare, {}, *this).edges, whole.summary.edges);
    EXPECT_EQ(returned, own);

    const ShardGraph part = find_shard_graph(*transport, request, data, *this);
    EXPECT_EQ(part.summary.edges, whole.summary.edges);
    for (std::size_t i = 0; i < part.rows.ids.size(); ++i)
      EXPECT_TRUE(std::ranges::equal(part.rows.lists[i], whole.rows.lists[part.rows.ids[i]]));
  }
}

}  // namespace
}  // namespace rankcover
