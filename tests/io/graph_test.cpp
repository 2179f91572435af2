#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <system_error>

#include "src/core/error.h"
#include "src/io/formats/npy.h"
#include "src/io/graph_reader.h"
#include "src/io/graph_writer.h"
#include "src/io/input/zip_archive.h"
#include "tests/io/files.h"

namespace rankcover {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Optional;
using GraphOutput = FileTest;
using Lists = std::vector<std::vector<Neighbor>>;

constexpr std::array kNames{"g.npz", "g.ibin", "g.csv", "g.tsv", "g.mtx", "g.csr.npz"};

Lists nearest() { return {{{0.5, 1}}, {{0.1, 2}}, {{100000, 1}}}; }
Lists within_radius() { return {{{0, 1}, {2, 2}}, {}, {{2, 0}}}; }

// As ranks do it: each encodes some rows through a writer of its own.
void write_graph(const fs::path& path, const Lists& lists, std::optional<std::uint64_t> k,
                 std::size_t ranks = 1, bool streamed = false) {
  GraphTarget target{.path = path, .shape = {lists.size(), k}, .token = "token"};
  if (streamed) target.shape = {.k = k, .targets = lists.size()};
  const auto first = make_graph_writer(target);
  first->create();
  first->close();
  std::vector<std::uint64_t> offsets(first->sections().size());
  std::uint64_t edges = 0;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const auto writer = make_graph_writer(target);
    writer->open();
    const std::size_t first_row = lists.size() * rank / ranks;
    GraphBatch batch{first_row, edges};
    for (std::size_t row = first_row; row < lists.size() * (rank + 1) / ranks; ++row)
      batch.lists.push_back(lists[row]);
    Bytes bytes;
    for (std::size_t section = 0; section < offsets.size(); ++section) {
      writer->encode(section, batch, bytes);
      writer->write(section, offsets[section], bytes);
      offsets[section] += bytes.size();
    }
    edges += batch.lists.neighbors.size();
    writer->close();
  }
  first->commit({lists.size(), edges});
}

void expect_array(const fs::path& archive, const std::string& name, const std::string& descr,
                  const std::vector<std::uint64_t>& shape, const std::string& values) {
  Source array = ZipArchive(Source(archive)).open(name + ".npy");
  EXPECT_THAT(read_npy_header(array), FieldsAre(descr, false, shape));
  EXPECT_EQ(array.peek(1000), values);
}

Lists read_lists(const fs::path& path, const std::vector<Id>& rows, Id targets = GraphReader::kAnyId) {
  const NeighborLists lists = open_graph(path)->read(rows, targets);
  Lists result;
  for (std::size_t i = 0; i < lists.size(); ++i) result.emplace_back(lists[i].begin(), lists[i].end());
  return result;
}

class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &earlier_);
    const rlimit limit{bytes, earlier_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &earlier_); }

 private:
  rlimit earlier_{};
};

TEST_F(GraphOutput, TextHasOneEdgeALineInShortestForm) {
  write_graph(path("g.CSV"), nearest(), 1);
  EXPECT_EQ(content_of_file(path("g.CSV")), "source,target,distance\n0,1,0.5\n1,2,0.1\n2,1,100000\n");
  write_graph(path("g.tsv"), within_radius(), std::nullopt);
  EXPECT_EQ(content_of_file(path("g.tsv")), "source\ttarget\tdistance\n0\t1\t0\n0\t2\t2\n2\t0\t2\n");
}

TEST_F(GraphOutput, IbinFollowsTheGroundTruthLayouts) {
  write_graph(path("g.ibin"), nearest(), 1);
  EXPECT_EQ(content_of_file(path("g.ibin")),
            binary<int>({3, 1, 1, 2, 1}) + binary<float>({0.5, 0.1f, 100000}));
  write_graph(path("g.ibin"), within_radius(), std::nullopt);
  EXPECT_EQ(content_of_file(path("g.ibin")),
            binary<int>({3, 3, 2, 0, 1, 1, 2, 0}) + binary<float>({0, 2, 2}));
}

TEST_F(GraphOutput, NpzHoldsNumpyArrays) {
  write_graph(path("g.npz"), nearest(), 1);
  expect_array(path("g.npz"), "indices", "<i4", {3, 1}, binary<int>({1, 2, 1}));
  expect_array(path("g.npz"), "distances", "<f8", {3, 1}, binary<double>({0.5, 0.1, 100000}));
  write_graph(path("g.npz"), within_radius(), std::nullopt);
  expect_array(path("g.npz"), "indices", "<i4", {3}, binary<int>({1, 2, 0}));
  expect_array(path("g.npz"), "indptr", "<i8", {4}, binary<std::int64_t>({0, 2, 2, 3}));
}

TEST_F(GraphOutput, NpzIsStoredWithAFixedDate) {
  write_graph(path("g.npz"), nearest(), 1);
  // The first member's method, time and date.
  EXPECT_EQ(content_of_file(path("g.npz")).substr(8, 6), binary<std::uint16_t>({0, 0, 33}));
}

TEST_F(GraphOutput, TheBytesDoNotDependOnTheRankCountOrOnKnowingTheRowsAndNothingHiddenRemains) {
  for (const char* name : kNames) {
    for (const auto k : {std::optional<std::uint64_t>(1), std::optional<std::uint64_t>()}) {
      write_graph(path(name), k ? nearest() : within_radius(), k, 1);
      const std::string alone = content_of_file(path(name));
      write_graph(path(name), k ? nearest() : within_radius(), k, 5);
      EXPECT_EQ(content_of_file(path(name)), alone) << name;
      write_graph(path(name), k ? nearest() : within_radius(), k, 2, /*streamed=*/true);
      EXPECT_EQ(content_of_file(path(name)), alone) << name;
    }
  }
  EXPECT_THAT(listing(), testing::UnorderedElementsAreArray(kNames));
}

TEST_F(GraphOutput, InspectionFindsTheShapeOfResultsOnly) {
  for (const char* name : kNames) {
    write_graph(path(name), nearest(), 1);
    EXPECT_THAT(inspect_graph(path(name)),
                Optional(FieldsAre(testing::_, 3, testing::_, 3, true, testing::_)))
        << name;
    write_graph(path(name), within_radius(), std::nullopt);
    EXPECT_THAT(inspect_graph(path(name)),
                Optional(FieldsAre(testing::_, 3, std::nullopt, 3, true, testing::_)))
        << name;
  }
  EXPECT_FALSE(inspect_graph(save("points.csv", "1,2,3\n")));
  EXPECT_FALSE(inspect_graph(save("points.npz", npz({{"x", npy("|u1", "1,", "1")}}))));
  EXPECT_FALSE(inspect_graph(path("missing.ibin")));
}

TEST_F(GraphOutput, ChosenRowsReadBackFromLongFilesInAnyOrderOfCalls) {
  constexpr Id kRows = 20'000;
  Lists even;
  Lists ragged;
  for (Id row = 0; row < kRows; ++row) {
    even.push_back({{0.5, (row + 1) % kRows}, {static_cast<double>(row), row / 2}});
    ragged.emplace_back(even.back().begin(), even.back().begin() + static_cast<int>(row % 3));
  }
  const auto check = [&](const char* name, const Lists& lists, std::optional<std::uint64_t> k) {
    write_graph(path(name), lists, k);
    const auto graph = open_graph(path(name));
    EXPECT_EQ(graph->info().rows, kRows) << name;
    for (const std::vector<Id>& rows : {std::vector<Id>{3, 17'000, kRows - 1}, {0, 1, 2}}) {
      const NeighborLists found = graph->read(rows, kRows);
      for (std::size_t i = 0; i < rows.size(); ++i)
        EXPECT_THAT(lists[rows[i]], testing::ElementsAreArray(found[i].begin(), found[i].end())) << name;
    }
  };
  for (const char* name : kNames) {
    check(name, even, 2);
    check(name, ragged, std::nullopt);
  }
  check("g.hdf5", even, 2);
}

TEST_F(GraphOutput, OtherToolsResultsMayLackDistancesOrNeighboursOrOrder) {
  const Lists expected{{{0, 2}, {0, 1}}, {{0, 0}}};
  for (const auto& [name, content] : std::vector<std::pair<std::string, std::string>>{
           {"g.ivecs", binary<int>({2, 2, 1, 2, 0, -1})},
           {"g.ibin", binary<int>({2, 2, 2, 1, 0, -1})},
           {"g.npz", npz({{"indices", npy("<i8", "2, 2", binary<std::int64_t>({2, 1, 0, -1}))}})},
           {"g.csv.gz", compressed(".gz", "\"Source\",\"Target\"\r\n0,2\r\n1,0\r\n1,-1\r\n0,1\r\n")},
           {"g.ncol", "0 2 0.5\n0 1 1\n"}}) {
    EXPECT_EQ(read_lists(save(name, content), {0, 1}), expected) << name;
    EXPECT_FALSE(open_graph(path(name))->info().has_distances) << name;
  }
  // Three rows of three ids are as long as three rows with three edges in all.
  EXPECT_EQ(open_graph(save("g.ibin", binary<int>({3, 3, 1, 2, 2, 1, 0, 2, 2, 0, 1})))->info().k, 3);
}

TEST_F(GraphOutput, AFaultyResultIsRefusedWithItsPlace) {
  for (const auto& [name, content, message] : std::vector<std::array<std::string, 3>>{
           {"g.ivecs", binary<int>({1, 1, 1, -2}), "value 4: -2 is not an id"},
           {"g.ivecs", binary<int>({1, 1, 2, 0}), "row 2: it has 2 values"},
           {"g.ivecs", binary<int>({1, 1}), "lacks the row with id 1"},
           {"g.ivecs", binary<int>({1, 1, 1, 2}), "has neighbour 2, but the data has only 2 rows"},
           {"g.ibin", binary<int>({2, 5, 1}), "promises 2 rows of 5 ids"},
           {"g.csv", "1,2,3\n", "line 1: a result starts with the header"},
           {"g.csv", "source,target,distance\n\"0\",\"1\",1\n", "line 2, column 1"},
           {"g.csv", "source,target,distance\n0,1,1\n1,0,nan\n", "line 3, column 3"},
           {"g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", "promises 2 entries"},
           {"g.txt", "", "its name must end in"}}) {
    const fs::path file = save(name, content);
    const auto read = [&] { return read_lists(file, {0, 1}, 2); };
    EXPECT_THAT(read, testing::ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST_F(GraphOutput, AFileSizeLimitAtAnyStageLeavesTheEarlierOutput) {
  for (const char* name : kNames) {
    write_graph(path(name), within_radius(), std::nullopt);
    const std::uint64_t size = fs::file_size(path(name));
    for (const std::uint64_t bytes : {std::uint64_t{9}, size - 1}) {
      save(name, "earlier");
      const auto write_under_limit = [&] {
        const FileSizeLimit limit(bytes);
        write_graph(path(name), within_radius(), std::nullopt);
      };
      EXPECT_THROW(write_under_limit(), std::system_error) << name;
      EXPECT_EQ(content_of_file(path(name)), "earlier");
    }
  }
  EXPECT_THAT(listing(), testing::UnorderedElementsAreArray(kNames));
}

TEST_F(GraphOutput, UnlinkingTheHiddenFilesLeavesNothing) {
  const auto writer = make_graph_writer({path("g.npz"), {3}});
  writer->create();
  for (const fs::path& file : writer->hidden_files()) EXPECT_TRUE(fs::remove(file));
  EXPECT_THAT(listing(), ElementsAre());
}

TEST_F(GraphOutput, ANameOrPlaceThatCannotTakeTheGraphIsRefusedAtOnce) {
  fs::create_directory(path("folder.csv"));
  ASSERT_EQ(mkfifo(path("pipe.csv").c_str(), 0600), 0);
  for (const char* name : {"g.csv.gz", "g", "missing/g.csv", "folder.csv", "pipe.csv"}) {
    EXPECT_THROW(check_graph_output(path(name)), InputError) << name;
  }
  check_graph_output(path("g.npz"));
  EXPECT_THAT(listing(), ElementsAre("folder.csv", "pipe.csv"));
}

TEST_F(GraphOutput, WhatAFormatCannotHoldIsRefused) {
  EXPECT_THROW(make_graph_writer({path("g.ibin"), {std::uint64_t{1} << 31, 1}})->create(), InputError);
  EXPECT_THROW(write_graph(path("g.ibin"), {{{1e100, 1}}}, 1), InputError);
  EXPECT_THROW(write_graph(path("g.npz"), {{{1, Id{1} << 31}}}, 1), InputError);
}

TEST_F(GraphOutput, ASymbolicLinkIsFollowed) {
  fs::create_symlink("target", path("link.csv"));
  write_graph(path("link.csv"), nearest(), 1);
  EXPECT_TRUE(fs::is_symlink(path("link.csv")));
  EXPECT_THAT(content_of_file(path("target")), testing::StartsWith("source,"));
}

}  // namespace
}  // namespace rankcover
