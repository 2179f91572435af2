// Random histories of a saved index, at several rank counts. Checks use EXPECT, since a rank that left early
// would hang the rest.
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "coordinator/collectives.h"
#include "coordinator/mpi/mpi_transport.h"
#include "coordinator/store/index_jobs.h"
#include "coordinator/store/placement.h"
#include "coordinator/store/query_job.h"
#include "coordinator/store/snapshot.h"
#include "src/core/random.h"
#include "src/distance/spaces/vector_spaces.h"
#include "src/io/points_writer.h"
#include "tests/index/cover_invariants.h"

namespace rankcover {
namespace {

struct History {
  const char* index;
  std::size_t shards;
  std::uint64_t seed;
};

class SavedIndexHistory : public testing::TestWithParam<History>, public JobObserver {
 protected:
  using Place = std::array<double, 3>;
  using Edges = std::vector<std::tuple<Id, Id, double>>;

  void SetUp() override {
    folder = broadcast(*transport, testing::TempDir() + "rankcover-index-" + std::to_string(getpid()));
    on_one_rank([&] { std::filesystem::create_directory(folder); });
  }
  void TearDown() override {
    transport->all_gather("");
    on_one_rank([&] { std::filesystem::remove_all(folder); });
  }

  void begin_phase(std::string_view /*phase*/) override {}
  void progress(std::string_view /*step*/, double /*fraction*/) override {}
  void hidden_files(const std::vector<std::filesystem::path>& /*files*/) override {}

  void on_one_rank(const std::function<void()>& step) {
    agree(*transport, [&] {
      if (transport->rank() == 0) step();
    });
  }

  // Sums of these squares are exact, so brute force gives the very same distances. Rows come in a clump,
  // often as twins, and later ones need float32 and then float64.
  std::vector<Place> draw(std::size_t count, bool clumped) {
    const double width = clumped ? std::array{2.0, 30.0, 100.0}[random.below(3)] : 200;
    const double start = clumped ? static_cast<double>(random.below(150)) : 0;
    std::vector<Place> places(count);
    for (Place& place : places) {
      for (double& value : place) value = start + std::floor(random.uniform() * width * fineness) / fineness;
    }
    return places;
  }

  InputRequest write(const std::vector<Place>& places) {
    Points points(Kind::kDoubles, 3);
    for (const Place& place : places) points.push_back(std::as_bytes(std::span(place)));
    on_one_rank([&] {
      write_points(folder / "rows.npy", points.kind(), 3, points.size(),
                   [&](std::uint64_t, std::size_t) { return points; });
    });
    return {.files = {folder / "rows.npy"}};
  }

  void remember(const std::vector<Place>& places) {
    for (const Place& place : places) rows[next_id++] = place;
  }

  void add() {
    const std::vector<Place> places = draw(1 + random.below(250), true);
    EXPECT_EQ(add_to_index(*transport, folder / "index", write(places), *this).first_new_id, next_id);
    remember(places);
  }

  // A scattering, or everything on one side.
  void remove() {
    const bool scattered = random.below(3) != 0;
    const double share = scattered ? 0.4 * random.uniform() : 1;
    const double below = scattered ? kInfinity : static_cast<double>(random.below(300));
    std::string ids;
    std::erase_if(rows, [&](const auto& row) {
      const bool goes = random.uniform() <= share && row.second[0] < below;
      if (goes) ids += std::to_string(row.first) + "\n";
      return goes;
    });
    on_one_rank([&] { std::ofstream(folder / "ids") << ids; });
    remove_from_index(*transport, folder / "index", folder / "ids", *this);
  }

  [[nodiscard]] Edges brute_force(const std::vector<Place>& queries, const SearchRequest& search) const {
    Edges edges;
    for (Id query = 0; query < queries.size(); ++query) {
      std::vector<Neighbor> all;
      for (const auto& [id, place] : rows) {
        double squares = 0;
        for (std::size_t i = 0; i < 3; ++i) {
          const double gap = place[i] - queries[query][i];
          squares += gap * gap * (search.metric.weights.empty() ? 1 : search.metric.weights[i]);
        }
        if (std::sqrt(squares) <= search.radius) all.push_back({std::sqrt(squares), id});
      }
      std::ranges::sort(all);
      all.resize(search.k.value_or(all.size()));
      for (const Neighbor& neighbor : all) edges.emplace_back(query, neighbor.id, neighbor.distance);
    }
    return edges;
  }

  void expect_true_answers() {
    const std::vector<Place> queries = draw(80, false);
    QueryRequest request;
    request.source.files = {folder / "index"};
    request.queries = write(queries);
    request.output = {.path = folder / "answers.csv", .answers = true};
    request.batch_bytes = random.below(2) == 0 ? 20'000 : request.batch_bytes;
    // This makes an approximate index look at everything, which shows any row that it has lost.
    request.search.recall = 1;
    if (random.below(3) == 0) request.search.metric.weights = {4, 0, 1};
    if (rows.empty() || random.below(3) == 0) {
      request.search.radius = static_cast<double>(random.below(60));
    } else {
      request.search.k = 1 + random.below(std::min<std::size_t>(70, rows.size()));
    }
    run_query_job(*transport, request, *this);
    if (transport->rank() != 0) return;
    Edges found;
    std::ifstream file(request.output.path);
    std::string header;
    std::getline(file, header);
    char comma = 0;
    for (Edges::value_type edge; file >> get<0>(edge) >> comma >> get<1>(edge) >> comma >> get<2>(edge);)
      found.push_back(edge);
    EXPECT_TRUE(found == brute_force(queries, request.search));
  }

  void expect_sound_shards() {
    const Snapshot snapshot(*transport, folder / "index");
    const Manifest& manifest = snapshot.manifest();
    EXPECT_EQ(manifest.rows(), rows.size());
    std::vector<std::uint64_t> sizes;
    sizes.reserve(manifest.shards.size());
    for (const ShardEntry& shard : manifest.shards) sizes.push_back(shard.rows);
    EXPECT_FALSE(lopsided(sizes));
    for (const std::size_t number : dealt_to(*transport, sizes.size())) {
      const SavedIndex saved = snapshot.shard(number).index();
      if (saved.choice.name != "cover") continue;
      Points points(Kind::kDoubles, 3);
      for (const Id id : saved.point_ids) points.push_back(std::as_bytes(std::span(rows.at(id))));
      const std::unique_ptr<Metric> metric = make_metric({}, {points.kind(), 3});
      expect_cover_invariants(cover_tree_from(saved.state, *metric->make_space(points)), points.size(),
                              [&](Row a, Row b) { return metric->distance(points[a], points, b); });
    }
  }

  std::unique_ptr<Transport> transport = make_mpi_transport(MPI_COMM_WORLD);
  std::filesystem::path folder;
  RandomStream random{GetParam().seed, 0};
  double fineness = 1;
  std::map<Id, Place> rows;
  Id next_id = 0;
};

TEST_P(SavedIndexHistory, AgreesWithBruteForceAndKeepsItsInvariants) {
  SearchRequest search;
  search.index = Spec(GetParam().index);
  const std::vector<Place> first = draw(900, false);
  build_index(*transport, write(first), search, GetParam().shards, folder / "index", *this);
  remember(first);
  for (int step = 0; step < 15; ++step) {
    SCOPED_TRACE(step);
    fineness = std::array{1.0, 4.0, 0x1p17}[step / 5];
    random.below(5) < 3 ? add() : remove();
    expect_sound_shards();
    expect_true_answers();
  }
}

INSTANTIATE_TEST_SUITE_P(Indexes, SavedIndexHistory,
                         testing::Values(History{"cover:sketch=no", 1, 1},
                                         History{"cover:sketch=no,base=2", 2, 2}, History{"auto", 5, 3},
                                         History{"rct", 2, 4}, History{"lsh", 1, 5}));

}  // namespace
}  // namespace rankcover
