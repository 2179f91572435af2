#include "tests/io/files.h"

namespace rankcover {
namespace {

using testing::HasSubstr;
using Sparse = FileTest;
using Strings = FileTest;

std::string ints(const std::vector<int>& values) {
  return npy("<i4", std::to_string(values.size()) + ",", binary(values));
}

std::vector<std::pair<std::string, std::string>> scipy(const std::string& format,
                                                       const std::vector<int>& first,
                                                       const std::vector<int>& second,
                                                       const std::vector<int>& data) {
  return {{"format", npy("|S3", "", format)},
          {"shape", ints({3, 4})},
          {format == "coo" ? "row" : "indptr", ints(first)},
          {format == "coo" ? "col" : "indices", ints(second)},
          {"data", ints(data)}};
}

std::string market(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

TEST_F(Sparse, EveryFormatGivesAscendingColumnsWithRepeatsSummedAndNoZeros) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"a.svm", "+1 qid:3 3:7 1:5 # note\r\n\r\n-1\r\n# comment\r\n1,2 0:-2 2:0\r\n"},
      {"by-content.txt", "1 1:5 3:7\n1\n1 0:-2"},
      {"a.mtx", market("coordinate real general\n% note\n3 4 5\n3 1 -2\n1 4 3\n1 2 5\n1 4 4\n2 2 0\n")},
      {"a.npz", npz(scipy("csr", {0, 3, 4, 5}, {3, 1, 3, 1, 0}, {3, 5, 4, 0, -2}))},
      {"a.npz", npz(scipy("csc", {0, 1, 2, 2, 3}, {2, 0, 0}, {-2, 5, 7}))},
      {"a.npz", npz(scipy("coo", {2, 0, 1, 0, 1}, {0, 3, 1, 1, 1}, {-2, 7, 1, 5, -1}))},
  };
  const Rows expected{{1, 5, 3, 7}, {}, {0, -2}};
  for (const auto& [name, content] : files) {
    SCOPED_TRACE(name);
    EXPECT_EQ(read(name, content), expected);
    EXPECT_EQ(read_points(path(name), 3).columns(), 4);
    EXPECT_EQ(read(name + ".gz", compressed(".gz", content)), expected);
    EXPECT_THAT(refusal(name, content, {.columns = "1"}), HasSubstr("--columns is for dense data"));
  }
}

TEST_F(Sparse, ASymmetricMatrixIsMirrored) {
  EXPECT_EQ(read("a.mtx", market("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n")),
            (Rows{{0, 1, 1, 1}, {0, 1}}));
  EXPECT_EQ(read("a.mtx", market("coordinate real skew-symmetric\n2 2 1\n2 1 3\n")), (Rows{{1, -3}, {0, 3}}));
  EXPECT_EQ(read("a.mtx", market("array real symmetric\n2 2\n1\n2\n3\n")), (Rows{{1, 2}, {2, 3}}));
}

TEST_F(Sparse, AFaultyLineIsNamed) {
  EXPECT_THAT(refusal("a.svm", "1 1:1\n1 2:1 2:3\n"), HasSubstr("line 2: index 2 occurs twice"));
  EXPECT_THAT(refusal("a.svm", "1 1:1\n1 2\n"), HasSubstr("line 2: \"2\" is not of the form"));
  EXPECT_THAT(refusal("a.svm", "1 1:nan\n"), HasSubstr("line 1: NaN"));
  EXPECT_THAT(refusal("a.svm", "1 4294967296:1\n"), HasSubstr("above the limit"));
  EXPECT_THAT(refusal("a.svm", "1,2\n3,4\n"), HasSubstr("no index:value pairs"));
  EXPECT_THAT(refusal("a.mtx", market("coordinate real general\n2 2 1\n0 1 1\n")),
              HasSubstr("line 3: row 0 is outside 1 to 2"));
  EXPECT_THAT(refusal("a.mtx", market("coordinate complex general\n")), HasSubstr("line 1: \"complex\""));
}

TEST_F(Sparse, AMatrixThatDisagreesWithItsHeaderIsRefused) {
  EXPECT_THAT(refusal("a.mtx", market("coordinate real general\n2 2 2\n1 1 1\n")), HasSubstr("cut short"));
  EXPECT_THAT(refusal("a.mtx", market("coordinate real general\n2 2 1\n1 1 1\n2 2 1\n")),
              HasSubstr("only 1 entries"));
  EXPECT_THAT(refusal("a.mtx", market("coordinate real general\n4000000000 2 1\n1 1 1\n")),
              HasSubstr("claims 4000000000 rows"));
  EXPECT_THAT(refusal("a.npz", npz(scipy("csr", {0, 1, 1, 1}, {4}, {1}))), HasSubstr("4 does not fit"));
  EXPECT_THAT(refusal("a.npz", npz(scipy("csr", {0, 1, 0, 1}, {0}, {1}))), HasSubstr("0 does not fit"));
  EXPECT_THAT(refusal("a.npz", npz(scipy("csr", {0, 1}, {0}, {1}))), HasSubstr("do not fit a 3 by 4"));
}

TEST_F(Sparse, AnArchiveThatIsDamagedOrHoldsSomethingElseIsRefused) {
  std::string archive = npz(scipy("csr", {0, 1, 1, 1}, {0}, {0x41414141}));
  EXPECT_THAT(refusal("a.npz", archive.substr(0, archive.size() / 2)), HasSubstr("cut short"));
  archive[archive.find("AAAA")] = 'B';
  EXPECT_THAT(refusal("a.npz", archive), HasSubstr("CRC"));
  EXPECT_THAT(refusal("a.npz", npz(scipy("dia", {}, {}, {}))), HasSubstr("tocsr()"));
  EXPECT_THAT(refusal("a.npz", npz({{"x", ints({1})}, {"y", ints({1})}})), HasSubstr("2 arrays"));
}

ReadOptions as_strings() { return {.columns = "", .strings = true}; }

TEST_F(Strings, EveryLineIsARowOfCodePoints) {
  EXPECT_EQ(read("a.txt", "\xEF\xBB\xBF#a\r\n\r\n \xC3\xA9\n\xF0\x9F\x99\x82\r\n", as_strings()),
            (Rows{{'#', 'a'}, {}, {' ', 0xE9}, {0x1F642}}));
}

TEST_F(Strings, InvalidUtf8NamesTheLine) {
  for (const std::string wrong : {"\xE9", "\xC3", "\xC0\x80"}) {
    EXPECT_THAT(refusal("a.txt", "one\ntwo\na" + wrong + "\n", as_strings()),
                HasSubstr("line 3: it is not valid UTF-8"));
  }
}

TEST_F(Strings, AFastaRecordJoinsItsLines) {
  const std::string fasta = "\n>one\r\nAC\r\nG T\r\n\r\n>empty\n>three > two\n;note\nc";
  for (const char* name : {"a.fa", "by-content.txt"})
    EXPECT_EQ(read(name, fasta, as_strings()), (Rows{{'A', 'C', 'G', 'T'}, {}, {'c'}}));
  EXPECT_THAT(refusal("a.fa", "AC\n>one\nGT\n", as_strings()), HasSubstr("line 1"));
}

TEST_F(Strings, DataAndMetricMustAgree) {
  EXPECT_THAT(refusal("a.fasta", ">one\nAC\n"), HasSubstr("--metric edit"));
  EXPECT_THAT(refusal("a.npy", ints({1}), as_strings()), HasSubstr("holds numbers"));
}

}  // namespace
}  // namespace rankcover
