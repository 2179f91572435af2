#include <sys/stat.h>

#include <cmath>
#include <fstream>
#include <numeric>
#include <thread>

#include "src/core/error.h"
#include "src/io/points_writer.h"
#include "tests/io/files.h"

namespace rankcover {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Binary = FileTest;
using Streamed = FileTest;
using WritePoints = FileTest;

std::string sizes(std::uint32_t rows, std::uint32_t columns) {
  return binary<std::uint32_t>({rows, columns});
}

TEST_F(Binary, EveryLayoutGivesTheSameRowsAndColumns) {
  const std::string floats = binary<float>({1, 2, 3, 4, 5, 6});
  const std::string bytes = "\1\2\3\4\5\6";
  const std::string three = binary<int>({3});
  const std::vector<std::pair<std::string, std::string>> files{
      {"a.FBIN", sizes(2, 3) + floats},
      {"a.u8bin", sizes(2, 3) + bytes},
      {"a.i8bin", sizes(2, 3) + bytes},
      {"a.fvecs", three + floats.substr(0, 12) + three + floats.substr(12)},
      {"a.bvecs", three + bytes.substr(0, 3) + three + bytes.substr(3)},
      {"a.ivecs", binary<int>({3, 1, 2, 3, 3, 4, 5, 6})},
      {"images-idx3-ubyte", "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\3"s + bytes},
      {"a.idx", "\0\0\x0B\2\0\0\0\2\0\0\0\3\0\1\0\2\0\3\0\4\0\5\0\6"s},
      {"unnamed", npy("<f4", "2, 3", floats)},
      {"a.npy", npy("<f8", "2, 3", binary<double>({1, 4, 2, 5, 3, 6}), /*fortran=*/true)},
      {"a.npy", npy("<f2", "2, 3", binary<std::uint16_t>({0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600}))},
      {"a.npy", npy("<i8", "2, 1, 3", binary<std::int64_t>({1, 2, 3, 4, 5, 6}))},
      {"a.npy", npy(">u2", "2L, 3L", "\0\1\0\2\0\3\0\4\0\5\0\6"s)},
      {"a.npz", npz({{"points", npy("<f4", "2, 3", floats)}})},
      {"a.mtx", "%%MatrixMarket matrix array real general\n2 3\n1\n4\n2\n5\n3\n6\n"},
  };
  for (const auto& [name, content] : files) {
    SCOPED_TRACE(name);
    EXPECT_EQ(read(name, content), (Rows{{1, 2, 3}, {4, 5, 6}}));
    EXPECT_EQ(read(name + ".gz", compressed(".gz", content), {.columns = "3,1"}), (Rows{{3, 1}, {6, 4}}));
  }
}

TEST_F(Binary, ValuesAreKeptExactlyInTheNarrowestKind) {
  const auto check = [&](const char* descr, const std::string& value, Kind kind, double expected) {
    const Points points = read_points(save("a.npy", npy(descr, "1,", value)), 1);
    EXPECT_EQ(points.kind(), kind) << descr;
    EXPECT_EQ(rows_of(points), Rows{{expected}}) << descr;
  };
  check("|u1", "\xFF", Kind::kBytes, 255);
  check("|b1", "\1", Kind::kBytes, 1);
  check("|i1", "\xFF", Kind::kFloats, -1);
  check("<f2", "\x01\x80", Kind::kFloats, -0x1p-24);
  check("<f8", binary<double>({0.5}), Kind::kFloats, 0.5);
  check("<f8", binary<double>({1e100}), Kind::kDoubles, 1e100);
  check("<i4", binary<int>({1700000001}), Kind::kDoubles, 1700000001);
  check("<i8", binary<std::int64_t>({std::int64_t{1} << 60}), Kind::kFloats, 0x1p60);
}

TEST_F(Binary, AValueThatCannotBeUsedIsRefusedWithRowAndColumn) {
  std::vector<float> values(200'000);
  values.back() = NAN;
  EXPECT_THAT(refusal("a.fbin", sizes(100'000, 2) + binary(values)), HasSubstr("row 100000, column 2: NaN"));
  EXPECT_EQ(read("a.fbin", sizes(1, 2) + binary<float>({1, NAN}), {.columns = "1"}), Rows{{1}});
  EXPECT_THAT(refusal("a.npy", npy("<f2", "1,", "\0\xFC"s)), HasSubstr("infinity"));
  EXPECT_THAT(refusal("a.npy", npy("<i8", "1,", binary<std::int64_t>({(std::int64_t{1} << 53) + 1}))),
              HasSubstr("too large for float64"));
  EXPECT_THAT(refusal("a.npy", npy("<c8", "1,", "12345678")), HasSubstr("type \"<c8\""));
}

TEST_F(Binary, AFileThatDisagreesWithItsHeaderIsRefused) {
  const std::string huge = sizes(4'000'000'000, 1'000'000) + "1234";
  EXPECT_THAT(refusal("a.fbin", huge), HasSubstr("cut short: its header promises 4000000000 rows"));
  EXPECT_THAT(refusal("a.fbin.gz", compressed(".gz", huge)), HasSubstr("cut short"));
  EXPECT_THAT(refusal("a.u8bin", sizes(1, 2) + "123"), HasSubstr("too long"));
  EXPECT_THAT(refusal("a.u8bin.gz", compressed(".gz", sizes(1, 2) + "1234")), HasSubstr("too long"));
  EXPECT_THAT(refusal("a.fbin", "123"), HasSubstr("inside its header"));
  EXPECT_THAT(refusal("a.fbin", sizes(5, 0)), HasSubstr("no columns"));
  EXPECT_THAT(refusal("a.npy", npy("<f4", "1, 4294967296, 4294967296", "")), HasSubstr("limit"));
  EXPECT_THAT(refusal("a.ivecs", binary<int>({2, 0, 0, 2, 0})), HasSubstr("inside row 2"));
  EXPECT_THAT(refusal("a.ivecs", binary<int>({1, 0, 3, 0, 0, 0})), HasSubstr("row 2: it has 3 values"));
}

TEST_F(Binary, AMissingFileOrAFolderIsRefused) {
  EXPECT_THROW(static_cast<void>(read_points(path("missing.csv"), 1)), InputError);
  EXPECT_THROW(static_cast<void>(read_points(path(""), 1)), InputError);
}

TEST_F(Streamed, ACompressedFileCutAnywhereIsRefused) {
  for (const std::string extension : {".gz", ".xz", ".zst"}) {
    const std::string whole = compressed(extension, "1,2\n3,4\n");
    EXPECT_EQ(read("a.csv" + extension, whole + whole), (Rows{{1, 2}, {3, 4}, {1, 2}, {3, 4}})) << extension;
    for (std::size_t size = 0; size < 2 * whole.size(); ++size) {
      if (size == whole.size()) continue;
      EXPECT_THAT(refusal("a.csv" + extension, (whole + whole).substr(0, size)),
                  HasSubstr("cannot decompress"))
          << extension << size;
    }
  }
}

TEST_F(Streamed, ADamagedOrUncompressedFileIsRefused) {
  for (const std::string extension : {".gz", ".xz", ".zst"}) {
    EXPECT_THAT(refusal("a.csv" + extension, "1,2\n3,4\n5,6\n7,8\n"), HasSubstr("cannot decompress"));
  }
  std::string damaged = compressed(".gz", "1,2\n3,4\n");
  damaged[damaged.size() - 5] ^= 1;
  EXPECT_THAT(refusal("a.csv.gz", damaged), HasSubstr("cannot decompress"));
}

TEST_F(Streamed, BatchesJoinIntoTheWholeFile) {
  std::vector<float> values(1'200'000);
  std::iota(values.begin(), values.end(), 0.0f);
  const Points points =
      read_points(save("a.fbin.zst", compressed(".zst", sizes(400'000, 3) + binary(values))), 0);
  EXPECT_TRUE(std::ranges::equal(values_of<float>(points.bytes()), values));
}

TEST_F(Streamed, APipeIsTouchedOnlyByTheReaderThatReadsIt) {
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  EXPECT_FALSE(open_reader(path("pipe"), {})->splits());
  const std::jthread writer([&] { std::ofstream(path("pipe")) << "x,y\n1,2\n"; });
  EXPECT_EQ(rows_of(read_points(path("pipe"), 1)), (Rows{{1, 2}}));
}

Points tenths(std::uint64_t first, std::size_t count) {
  Points points(Kind::kFloats, 4, count);
  std::uint64_t index = 4 * first;
  for (float& value : points.values<float>()) value = static_cast<float>(index++) / 10;
  return points;
}

TEST_F(WritePoints, EveryFormatReadsBackAsTheSamePoints) {
  for (const char* name : {"a.csv", "a.TSV", "a.npy", "a.fbin", "a.fvecs"}) {
    write_points(path(name), Kind::kFloats, 4, 140'000, tenths);
    EXPECT_TRUE(std::ranges::equal(read_points(path(name), 1).bytes(), tenths(0, 140'000).bytes())) << name;
  }
}

TEST_F(WritePoints, OnlyBytesGoIntoU8bin) {
  EXPECT_THROW(write_points(path("a.u8bin"), Kind::kFloats, 4, 1, tenths), InputError);
  write_points(path("a.u8bin"), Kind::kBytes, 1, 1, [](std::uint64_t, std::size_t) {
    Points points(Kind::kBytes, 1, 1);
    points.values<std::uint8_t>()[0] = 7;
    return points;
  });
  EXPECT_EQ(content_of_file(path("a.u8bin")), sizes(1, 1) + "\7");
}

TEST_F(WritePoints, AFailureLeavesTheEarlierFile) {
  const auto fail = [](std::uint64_t, std::size_t) -> Points { throw std::bad_alloc(); };
  EXPECT_THROW(write_points(save("a.npy", "earlier"), Kind::kFloats, 4, 1, fail), std::bad_alloc);
  EXPECT_EQ(content_of_file(path("a.npy")), "earlier");
  EXPECT_THAT(listing(), ElementsAre("a.npy"));
}

}  // namespace
}  // namespace rankcover
