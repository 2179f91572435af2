// The fixture of tests that run under mpirun at several rank counts. Checks use EXPECT, since a rank that
// left early would hang the rest.
#pragma once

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

inline std::string text_of(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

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
    EXPECT_GT(summary.edges, summary.rows);
    EXPECT_TRUE(text_of(request.output.path) == text_of(alone.output.path));
    return summary;
  }

  // Small pieces stand in for messages past 2 GiB.
  std::unique_ptr<Transport> transport = make_mpi_transport(MPI_COMM_WORLD, /*piece_bytes=*/10'000);
  std::filesystem::path folder;
  int searches = 0;
};

}  // namespace rankcover
