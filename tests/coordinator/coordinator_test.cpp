#include <numeric>

#include "tests/coordinator/ranks.h"

namespace rankcover {
namespace {

TEST_F(Ranks, LongMessagesArriveWholeInPieces) {
  const auto message = [](std::size_t from, std::size_t to) {
    std::vector<std::size_t> values(3000 * from + to);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = i * 7 + from;
    return values;
  };
  std::vector<std::vector<std::size_t>> outgoing;
  for (std::size_t to = 0; to < transport->size(); ++to) outgoing.push_back(message(transport->rank(), to));
  const auto incoming = trade(*transport, outgoing);
  for (std::size_t from = 0; from < transport->size(); ++from)
    EXPECT_EQ(incoming[from], message(from, transport->rank()));
  const auto gathered = gather_all(*transport, message(transport->rank(), 1));
  for (std::size_t from = 0; from < transport->size(); ++from) EXPECT_EQ(gathered[from], message(from, 1));
}

// It needs 5 GB: run it on two ranks with --gtest_also_run_disabled_tests.
TEST_F(Ranks, DISABLED_AMessagePassesTwoGibibytes) {
  const std::unique_ptr<Transport> real = make_mpi_transport(MPI_COMM_WORLD);
  constexpr std::size_t kBytes = (std::size_t{1} << 31) + 12345;
  std::vector<Bytes> outgoing(real->size());
  if (real->rank() + 1 == real->size()) {
    outgoing.front().assign(kBytes, std::byte{1});
    outgoing.front().back() = std::byte{2};
  }
  const Bytes arrived = std::move(real->all_to_all(std::move(outgoing)).back());
  if (real->rank() != 0) return;
  EXPECT_EQ(static_cast<std::size_t>(std::ranges::find(arrived, std::byte{2}) - arrived.begin()), kBytes - 1);
}

TEST_F(Ranks, OfRanksThatFailTogetherOneSpeaks) {
  transport->all_gather("");
  EXPECT_EQ(std::ranges::count(gather_all(*transport, transport->first_to_fail() ? 1 : 0), 1), 1);
}

TEST_F(Ranks, OneRanksErrorReachesAll) {
  std::string message;
  try {
    agree(*transport, [&] {
      if (transport->rank() + 1 == transport->size()) throw InputError("row {}", 7);
    });
  } catch (const AgreedError& error) {
    message = error.what();
    EXPECT_TRUE(error.bad_input());
  }
  EXPECT_EQ(message, "row 7");
}

TEST_F(Ranks, SeveralPassesGiveTheSameGraph) {
  GraphRequest request = request_for(deal_poker_hands(1, 0, 3000));
  request.neighbors_per_pass = 2000 / transport->size();
  request.search.k = 6;
  expect_graph_of_one_rank(request);
  EXPECT_GT(searches, 5);
  request.search.k.reset();
  request.search.radius = 6;
  expect_graph_of_one_rank(request);
  EXPECT_GT(searches, 5);
}

TEST_F(Ranks, ShardsAreEvenAndQueriesStayNearHome) {
  GraphRequest request = request_for(draw_blobs(1, 3, 0, 10'000));
  request.search.k = 5;
  const JobSummary summary = expect_graph_of_one_rank(request);
  EXPECT_NEAR(static_cast<double>(summary.points * transport->size()), 10'000, 500);
  EXPECT_LT(summary.distance_evaluations, 400 * summary.points);
}

TEST_F(Ranks, WorkIsEvenWhereMostRowsAreTwins) {
  Points points = draw_blobs(3, 3, 0, 8000);
  const std::array corner{-50.0F, -50.0F, -50.0F};
  for (int twin = 0; twin < 8000; ++twin) points.push_back(std::as_bytes(std::span(corner)));
  GraphRequest request = request_for(points);
  request.search.k = 5;
  const std::vector<double> work =
      gather_all(*transport, static_cast<double>(expect_graph_of_one_rank(request).distance_evaluations));
  EXPECT_LT(std::ranges::max(work) * static_cast<double>(work.size()),
            1.4 * std::reduce(work.begin(), work.end()));
}

TEST_F(Ranks, ShardsThatCannotPruneCompareEachPairOnce) {
  GraphRequest request = request_for(draw_blobs(2, 20, 0, 3000));
  request.search.index = Spec("scan:sketch=yes");
  request.search.k = 4;
  std::uint64_t evaluations = 0;
  for (const std::uint64_t some :
       gather_all(*transport, expect_graph_of_one_rank(request).distance_evaluations))
    evaluations += some;
  EXPECT_LT(evaluations, 3000U * 3000 * 6 / 10);
}

}  // namespace
}  // namespace rankcover

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int failed = RUN_ALL_TESTS();
  MPI_Finalize();
  return failed;
}
