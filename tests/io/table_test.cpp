#include <fmt/format.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <array>

#include "src/io/text/lines.h"
#include "tests/io/files.h"

namespace rankcover {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Table = FileTest;

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST_F(Table, EveryOrdinaryWayOfSavingGivesTheSameRows) {
  for (const char* text : {
           "1.5,-2\n0.25,3000\n",
           "1.5,-2\r\n0.25,3000",
           "1.5,-2\r0.25,3000\r",
           "\uFEFF1.5,-2\n0.25,3000\n",
           "x\ty\n1.5\t-2\n0.25\t3000\n",
           "x;y\n1,5;-2\n0,25;3000\n",
           "1.5;-2\n0.25;3000\n",
           "1,5\t-2\n0,25\t3000\n",
           "1.5|-2\n0.25|3000\n",
           "  1.5   -2 \n\t0.25 \t3000\n",
           "1.5,\t-2\n0.25,\t3000\n",
           " 1.5 , -2 ,\n0.25 ,3000,\n",
           "\"x\",\"y, z\"\n\"1.5\",\"-2\"\n\"0.25\",\"3000\"\n",
           "\"1,5\",-2\n\"0,25\",3000\n",
           "+1.5,-2.\n.25,3E3\n",
           "\n# note\n1.5,-2\n\n,\n#9,9\n0.25,3000\n\n",
           "Survey of 2024\n\nx,y\n1.5,-2\n0.25,3000\n",
           "Survey, spring\n\nx,y\n1.5,-2\n0.25,3000\n",
           "Survey,\nx,y\n1.5,-2\n0.25,3000\n",
           "sep=;\nx;y\n1,5;-2\n0,25;3000\n",
           ",x,y\n0,1.5,-2\n1,0.25,3000\n",
           ",0,1\n0,1.5,-2\n1,0.25,3000\n",
           "x,y,id\n1.5,-2,7\n0.25,3000,8\n",
           ",id,x,y\n0,7,1.5,-2\n1,8,0.25,3000\n",
           "#,x,y\n1,1.5,-2\n2,0.25,3000\n",
           "# id x y\n1 1.5 -2\n2 0.25 3000\n",
           "#,\n1.5,-2\n0.25,3000\n",
           "ID,x,y\n7,1.5,-2\n8,0.25,3000\n",
           "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 0.25 3000\n",
           "country,2019,2020\nChad,1.5,-2\nPeru,0.25,3000\n",
           "\"Lee, \"\"Al\"\"\",1.5,-2,a\nroom 1,0.25,3000,b\n",
           "2024-01-02,1.5,-2\n2024-01-03,0.25,3000\n",
           ",1.5,-2\n,0.25,3000\n",
           "2 2\nthe 1.5 -2 \nof 0.25 3000 \n",
       }) {
    EXPECT_EQ(read("table.data", text), (Rows{{1.5, -2}, {0.25, 3000}})) << text;
  }
}

TEST_F(Table, AWordVectorMayHaveAnyWord) {
  EXPECT_EQ(
      read("words.txt", "the 1 1\nof 2 2\n# 3 3\n\" 4 4\n, 5 5\n95 6 6\n. . . 7 7\nclich\xE9 8 8\n").size(),
      8);
}

TEST_F(Table, WhatIsAmbiguousOrNotANumberIsRefusedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1,2\n3,4\n5\n", "line 3: it has 1 column, but the table has 2"},
      {"1,2\n3,4\n5,6,7\n", "line 3: it has 3 columns"},
      {"1,2\n3,4,5\n6,7,8\n", "line 1: it has 2 columns"},
      {"1,2,3\r\n\r\n4,,6\r\n", "line 3, column 2: the cell is empty"},
      {"x,y\n1,\n2,\n", "line 2, column 2: the cell is empty"},
      {"1,oops\n3,4\n5,6\n", "line 1, column 2: \"oops\" is not a number"},
      {"1;2\n3,4\n5,6\n", "line 1: it has 1 column"},
      {"NA,NA\n3,4\n5,6\n", "line 1, column 1"},
      {"x,y\nm,kg\n3,4\n", "line 2, column 1"},
      {"1,2\n#N/A,4\n5,6\n", "line 2, column 1"},
      {"1,2\n3,nan\n", "line 2, column 2: NaN"},
      {"1,2\n3,1e999\n", "line 2, column 2: infinity"},
      {"1,2\n3,-1e200\n", "line 2, column 2: -1e+200 is beyond the limit"},
      {"1,2,5%\n3,4,6%\n", "line 1, column 3"},
      {"1;1.234\n2;987\n", "line 1, column 2: the mark in \"1.234\""},
      {"1\t1,234\n2\t987\n", "line 1, column 2: the mark in \"1,234\""},
      {"x,y\n1,5,2,5\n3,5,4,5\n", "line 1: the header has 2 names, but the rows have 4"},
      {"x\n1,5\n3,25\n", "line 1: the header has 1 name"},
      {"0,1,2\n0.5,1.5,2.5\n3.5,4.5,5.5\n", "line 1: 0, 1, 2, ... could be a row"},
      {"1,2,a\n3,4,\"b\n5,6,c\"\n", "line 2, column 3: its quote is not closed"},
      {"a,1,2\n#b,3,4\nc,5,6\n", "line 2: it could be a comment"},
      {"name,x\na,1\nb,2\nTotal,3\n", "line 4, column 1: \"Total\" looks like a row of totals"},
      {"apple\npear\n", "--metric edit"},
      {std::string("\xFF\xFE"
                   "1\0,\0",
                   6),
       "save UTF-16 text as UTF-8"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(refusal("table.csv", text), HasSubstr(message)) << text;
}

TEST_F(Table, AnInnerTextColumnIsRefusedWithTheColumnsThatLeaveItOut) {
  const std::string text = "a,1,b,3,c,2,draw\na,1,c,1,c,2,win\n";
  EXPECT_THAT(refusal("chess.data", text),
              AllOf(HasSubstr("line 1, column 3"), HasSubstr("--columns 2,4,6")));
  EXPECT_EQ(read("chess.data", text, {.columns = "2,4,6"}), (Rows{{1, 3, 2}, {1, 1, 2}}));
}

TEST_F(Table, TheDescriptionSaysWhatWasLeftOut) {
  EXPECT_EQ(
      open_reader(save("t.csv", "Title\nid,x,y,class\n1,2,3,a\n"), {})->describe(),
      "CSV, columns 2-3 of 4; left out column 1 (ids), column 4 (text); title above the header on line 2");
}

TEST_F(Table, ColumnsComeByRangeOrNameInTheOrderTyped) {
  const std::string text = "id,a,b-c,d\n1,2,3,4\n";
  EXPECT_EQ(read("t.csv", text, {.columns = "3-"}), (Rows{{3, 4}}));
  EXPECT_EQ(read("t.csv", text, {.columns = "-2"}), (Rows{{1, 2}}));
  EXPECT_EQ(read("t.csv", text, {.columns = "d, b-c,1"}), (Rows{{4, 3, 1}}));
  EXPECT_EQ(read("t.txt", "# x y\n1 2\n", {.columns = "y"}), (Rows{{2}}));
  for (const char* wrong : {"0", "2-5"})
    EXPECT_THAT(refusal("t.csv", text, {.columns = wrong}), HasSubstr("1 to 4"));
  EXPECT_THAT(refusal("t.csv", text, {.columns = "1-2,a"}), HasSubstr("listed twice"));
  EXPECT_THAT(refusal("t.csv", text, {.columns = "3-2"}), HasSubstr("lower number"));
  EXPECT_THAT(refusal("t.csv", text, {.columns = "z"}), HasSubstr("no column named \"z\""));
}

TEST_F(Table, NamesComeAsTheyWereWritten) {
  const auto names_in = [&](const std::string& text, const std::string& column = "") {
    const auto reader = open_reader(save("t.txt", text), {.names = true, .name_column = column});
    EXPECT_EQ(rows_of(reader->read_part(0, 1)), (Rows{{1, 2}, {3, 4}})) << text;
    const Names names = reader->take_names();
    return fmt::format("{}|{}", names[0], names[1]);
  };
  EXPECT_EQ(names_in("\"Lee, \"\"Al\"\"\",1,2,x\n 5\"\" b ,3,4,y\n"), "Lee, \"Al\"|5\"\" b");
  EXPECT_EQ(names_in("1,2,cat\n3,4,\n"), "cat|");
  EXPECT_EQ(names_in("id,x,y\n007,1,2\n1E5,3,4\n"), "007|1E5");
  EXPECT_EQ(names_in("the 1 2\nnew  york 3 4\n"), "the|new  york");
  EXPECT_EQ(names_in("x,code,y\n1,10,2\n3,11,4\n", "code"), "10|11");
  EXPECT_THAT(refusal("t.csv", "1,2\n", {.names = true}), HasSubstr("has no row names"));
  EXPECT_THAT(refusal("t.csv", "1,2\n", {.names = true, .name_column = "3"}), HasSubstr("--name-column 3"));
}

// Reading ahead would block, since the pipe stays open, and the test would time out.
TEST_F(Table, ALivePipeGivesEachRowAsItArrives) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const auto send = [&](std::string_view text) {
    EXPECT_EQ(write(ends[1], text.data(), text.size()), text.size());
  };
  const auto reader = open_reader(fmt::format("/dev/fd/{}", ends[0]), {.live = true});
  send("# note\nx,y\n1,2\n3,");
  EXPECT_EQ(rows_of(*reader->next_batch()), (Rows{{1, 2}}));
  send("4\r\n\n5,6\n");
  EXPECT_EQ(rows_of(*reader->next_batch()), (Rows{{3, 4}, {5, 6}}));
  send("7,?");
  close(ends[1]);
  EXPECT_THAT([&] { return reader->next_batch(); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("line 7, column 2")));
  close(ends[0]);
}

TEST_F(Table, AnEmptyFileOrALoneHeaderHasNoRows) {
  EXPECT_EQ(read("t.csv", ""), Rows{});
  EXPECT_EQ(read("t.csv", "x,y\n"), Rows{});
}

TEST_F(Table, OneLateValueThatIsNoFloatMakesAllDoubles) {
  const std::string floats = repeated("1,0.5\n", 100'000);
  EXPECT_EQ(read_points(save("t.csv", floats), 1).kind(), Kind::kFloats);
  const Rows rows = rows_of(read_points(save("t.csv", floats + "1700000001,0.1\n"), 1));
  EXPECT_EQ(rows.front(), (std::vector{1.0, 0.5}));
  EXPECT_EQ(rows.back(), (std::vector{1700000001.0, 0.1}));
}

TEST_F(Table, AFaultBeyondTheFirstBatchHasItsTrueLineNumber) {
  const std::string row = "1," + std::string(100, ' ') + "2\r\n";
  EXPECT_THAT(refusal("t.csv", "x,y\r\n" + repeated(row, 50'000) + "3,?\r\n" + repeated(row, 10) + "4\r\n"),
              HasSubstr("line 50002, column 2"));
}

TEST_F(Table, LinesAndRowsBeyondTheLimitsAreRefused) {
  save("long.csv", repeated("1\n", 200) + std::string(kLongestLine + 1, '1'));
  EXPECT_THAT(
      [&] { return read_points(path("long.csv"), 1); },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("line 201: the line or record is longer")));
  EXPECT_THAT(
      [&] { return open_reader(save("t.csv", repeated("1,", kMostDenseColumns + 1)), {}); },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("1048577 columns are more than the limit")));
}

TEST_F(Table, AnyPartCountGivesTheRowsThatWereWritten) {
  EXPECT_TRUE(rc::check([&] {
    const auto columns = *rc::gen::inRange<std::size_t>(2, 6);
    const auto value =
        rc::gen::map(rc::gen::inRange(-100'000, 100'000), [](int number) { return number / 10.0; });
    const auto rows =
        *rc::gen::nonEmpty(rc::gen::container<Rows>(rc::gen::container<std::vector<double>>(columns, value)));
    const auto separator = *rc::gen::element<std::string>(",", ", ", "\t", ";", "  ");
    std::string text =
        *rc::gen::element<std::string>("", repeated(fmt::format("x{}", separator), columns - 1) + "y\n");
    for (const std::vector<double>& row : rows) {
      for (std::size_t i = 0; i < columns; ++i) text += fmt::format("{}{}", i == 0 ? "" : separator, row[i]);
      text += *rc::gen::element<std::string>("\n", "\r\n", "\r", "\n\n", "\n# note\n");
    }
    RC_ASSERT(rows_of(read_points(save("t.txt", text), *rc::gen::inRange<std::size_t>(0, 200))) == rows);
  }));
}

}  // namespace
}  // namespace rankcover
