// Runs under mpirun at several rank counts. Checks use EXPECT, since a rank that left early would hang the
// rest.
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "coordinator/collectives.h"
#include "coordinator/graph_job.h"
#include "coordinator/mpi/mpi_transport.h"
#include "src/core/error.h"
#include "src/core/generators.h"
#include "src/io/points_writer.h"

namespace rankcover {
namespace {

class Ranks : public testing::Test, public JobObserver {
 protected:
  void SetUp() override {
    folder = broadcast(*transport, testing::TempDir() + "rankcover-" + std::to_string(getpid()));
    agree(*transport, [&] {
      if (transport->rank() == 0) std::filesystem::create_directory(folder);
    });
  }
  void TearDown() override {
    transport->all_gather("");
    if (transport->rank() == 0) std::filesystem::remove_all(folder);
  }

  void begin_phase(std::string_view phase) override { searches += phase == "search" ? 1 : 0; }
  void progress(std::string_view /*step*/, double /*fraction*/) override {}
  void hidden_files(const std::vector<std::filesystem::path>& /*files*/) override {}

  GraphRequest request_for(const Points& points) {
    GraphRequest request;
    request.input.files = {folder / "data.npy"};
    request.output.path = folder / "graph.csv";
    agree(*transport, [&] {
      if (transport->rank() != 0) return;
      write_points(request.input.files.front(), points.kind(), points.columns(), points.size(),
                   [&](std::uint64_t, std::size_t) { return points; });
    });
    return request;
  }

  // Compares with a plain scan by one process in one pass.
  JobSummary expect_graph_of_one_rank(const GraphRequest& request) {
    GraphRequest alone = request;
    alone.search.index = Spec("scan");
    alone.neighbors_per_pass = GraphRequest().neighbors_per_pass;
    alone.output.path = folder / "alone.csv";
    if (transport->rank() == 0) run_graph_job(*make_solo_transport(), alone, *this);
    searches = 0;
    JobSummary summary = run_graph_job(*transport, request, *this);
    const auto text_of = [](const std::filesystem::path& path) {
      return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    };
    EXPECT_GT(summary.edges, summary.rows);
    EXPECT_TRUE(text_of(request.output.path) == text_of(alone.output.path));
    return summary;
  }

  // Small pieces stand in for messages past 2 GiB.
  std::unique_ptr<Transport> transport = make_mpi_transport(MPI_COMM_WORLD, /*piece_bytes=*/10'000);
  std::filesystem::path folder;
  int searches = 0;
};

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
  request.neighbors_per_pass = 2000;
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
