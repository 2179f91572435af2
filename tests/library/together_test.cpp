// The even and the odd ranks each run these on a communicator of their own, at the same time.
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "tests/library/support.h"

namespace rankcover {
namespace {

class Together : public testing::Test {
 protected:
  void SetUp() override {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &ranks);
    MPI_Comm_rank(ranks, &rank);
    MPI_Comm_size(ranks, &size);
    int leader = getpid();
    MPI_Bcast(&leader, 1, MPI_INT, 0, ranks);
    folder = testing::TempDir() + "rankcover-library-" + std::to_string(leader);
  }
  void TearDown() override {
    MPI_Barrier(ranks);
    if (rank == 0) std::filesystem::remove_all(folder);
    MPI_Comm_free(&ranks);
  }

  // Uneven shares. Of three ranks, the first gets nothing.
  [[nodiscard]] std::span<const Spot> share(const std::vector<Spot>& all) const {
    const auto start = [&](std::size_t r) {
      return size == 3 ? all.size() * (r * r - r) / 6 : all.size() * r / size;
    };
    return std::span(all).subspan(start(rank), start(rank + 1) - start(rank));
  }

  void expect_answers(const SearchIndex& index, const std::map<std::int64_t, Spot>& held,
                      unsigned seed) const {
    const std::vector<Spot> all = draw_spots(seed, 30, seed % 4 == 3 ? 0.375 : 1);
    const std::span<const Spot> queries = share(all);
    const std::size_t k = std::min<std::size_t>(1 + seed % 7, held.size());
    EXPECT_EQ(index.size(), held.size());
    const Neighbors near = index.query_radius(rows_of(queries), 4);
    const Neighbors nearest = k == 0 ? near : index.query(rows_of(queries), k);
    for (std::size_t query = 0; query < queries.size(); ++query) {
      List list;
      for (const auto& [id, spot] : held) list.emplace_back(between(queries[query], spot), id);
      std::ranges::sort(list);
      EXPECT_EQ(list_of(nearest, query), List(list.data(), list.data() + k));
      std::erase_if(list, [](const auto& entry) { return entry.first > 4; });
      EXPECT_EQ(list_of(near, query), list);
    }
  }

  MPI_Comm ranks = MPI_COMM_NULL;
  int rank = 0;
  int size = 0;
  std::filesystem::path folder;
};

TEST_F(Together, TheCallersMessagesAndSignalsAreLeftAlone) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number < 32; ++number) {
      struct sigaction action {};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto before = handlers();
  int received = -1;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, ranks, &waiting);

  const std::vector<Spot> spots = draw_spots(1, 1200);
  const Neighbors found = mpi::graph(ranks, share(spots).empty() ? Rows() : rows_of(share(spots)), 6);
  EXPECT_EQ(found.size(), share(spots).size());
  EXPECT_EQ(found.first_row(), share(spots).data() - spots.data());
  expect_graph(found, spots, 6, between);

  MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 2, ranks);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, (rank + size - 1) % size);
  EXPECT_EQ(handlers(), before);
}

TEST_F(Together, OneRanksBadInputIsThrownOnAll) {
  std::vector<Spot> spots = draw_spots(2, 60);
  const bool last = rank == size - 1;
  const auto refusal = [&](const Rows& rows, std::size_t k) {
    return complaint<BadInput>([&] { std::ignore = mpi::graph(ranks, rows, k); });
  };
  if (size > 1) {
    EXPECT_THAT(refusal(rows_of(spots), last ? 2 : 3), testing::HasSubstr("other options"));
    EXPECT_THAT(refusal(last ? dense(spots.front(), 1) : rows_of(spots), 2),
                testing::HasSubstr("of 1 columns"));
  }
  if (last) spots[5][0] = INFINITY;
  EXPECT_THAT(refusal(rows_of(spots), 2), testing::HasSubstr("data[5, 0]: infinity"));
  EXPECT_THAT(complaint<BadInput>([&] { std::ignore = mpi::graph(MPI_COMM_NULL, rows_of(spots), 2); }),
              testing::HasSubstr("MPI_COMM_NULL"));
}

TEST_F(Together, ADistanceThatThrowsAtAnyMomentOnOneRankEndsTheCallOnAll) {
  const std::vector<Spot> spots = draw_spots(3, 900);
  std::atomic<std::int64_t> calls = 0;
  std::int64_t fatal = -1;
  const Options options{.distance = distance_between<Spot>([&](const Spot& a, const Spot& b) {
                          if (calls++ == fatal && rank == size - 1) throw std::runtime_error("worn out");
                          return between(a, b);
                        })};
  const auto make_graph = [&] {
    expect_graph(mpi::graph(ranks, objects(share(spots)), 4, options), spots, 4, between);
  };
  make_graph();
  const std::int64_t in_graph = calls;
  for (std::int64_t step = 0; step < 10; ++step) {
    calls = 0;
    fatal = in_graph * step / 10;
    EXPECT_THAT(complaint<Error>(make_graph), testing::EndsWith("worn out"));
  }

  fatal = -1;
  const SearchIndex index = mpi::build_index(ranks, objects(share(spots)), options);
  const auto query = [&] { return index.query(objects(spots), 2); };
  const Neighbors before = query();
  fatal = calls + 5000;
  EXPECT_THAT(complaint<Error>(query), testing::EndsWith("worn out"));
  index.save(folder);
  EXPECT_THAT(complaint<BadInput>([&] { std::ignore = mpi::load_index(ranks, folder); }),
              testing::HasSubstr("no distance"));
  const SearchIndex loaded = SearchIndex::load(folder, {.distance = options.distance});
  EXPECT_TRUE(std::ranges::equal(query().ids(), before.ids()));
  EXPECT_TRUE(std::ranges::equal(loaded.query(objects(spots), 2).ids(), before.ids()));
}

TEST_F(Together, AnIndexFollowsAnyRunOfChanges) {
  for (const char* kind : {"auto", "cover"}) {
    std::mt19937 random(4);
    std::map<std::int64_t, Spot> held;
    std::int64_t next_id = 0;
    SearchIndex index = mpi::build_index(ranks, rows_of({}), {.index = kind});
    for (unsigned round = 0; round < 14; ++round) {
      // Whole numbers at first, then halves, which need a wider type.
      const std::vector<Spot> more =
          draw_spots(round, round % 5 == 0 ? 400 : random() % 40, round < 2 ? 1 : 0.5);
      EXPECT_EQ(index.add(rows_of(share(more))), next_id + (share(more).data() - more.data()));
      for (const Spot& spot : more) held[next_id++] = spot;

      std::vector<std::int64_t> gone;
      std::erase_if(held, [&](const auto& entry) {
        const bool goes = round == 9 || random() % 8 == 0;
        if (goes && entry.first % size == rank) gone.push_back(entry.first);
        return goes;
      });
      index.remove(gone);
      gone = {held.empty() ? 0 : held.begin()->first, next_id};
      EXPECT_THAT(complaint<BadInput>([&] { index.remove(gone); }),
                  testing::HasSubstr("nothing was removed"));
      if (round % 3 == 0) {
        index.save(folder);
        index = mpi::load_index(ranks, folder);
      }
      if (round != 4) expect_answers(index, held, round);
    }
  }
}

}  // namespace
}  // namespace rankcover

int main(int argc, char** argv) {
  const bool refused = rankcover::complaint<rankcover::Error>([] {
                         std::ignore = rankcover::mpi::graph(MPI_COMM_WORLD, {}, 1);
                       }).starts_with("MPI is not running");
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  const int failed = RUN_ALL_TESTS();
  const rankcover::SearchIndex outlives_mpi =
      rankcover::mpi::build_index(MPI_COMM_WORLD, rankcover::rows_of({}));
  MPI_Finalize();
  return refused ? failed : 1;
}
