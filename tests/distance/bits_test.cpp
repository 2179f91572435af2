#include <gmock/gmock.h>

#include "src/core/error.h"
#include "tests/distance/naive_search.h"

namespace rankcover::naive {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Rows run from all zeros to all ones.
Points random_bits(Dice& dice, std::size_t rows, std::size_t columns) {
  Points points(Kind::kBytes, columns, rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t eighths = dice.below(9);
    for (std::uint8_t& value : points.values<std::uint8_t>().subspan(row * columns, columns)) {
      value = static_cast<std::uint8_t>(dice.below(8) < eighths);
    }
  }
  return points;
}

Points doubles(std::size_t columns, const std::vector<double>& values) {
  Points points(Kind::kDoubles, columns, values.size() / columns);
  std::ranges::copy(values, points.values<double>().begin());
  return points;
}

class BitWidths : public testing::TestWithParam<std::size_t> {};

TEST_P(BitWidths, DistancesCountTheColumns) {
  Dice dice;
  const Points rows = random_bits(dice, 30, GetParam());
  const Problem hamming(options_for("hamming"), rows, rows);
  const Problem jaccard(options_for("jaccard"), rows, rows);
  for (Row a = 0; a < rows.size(); ++a) {
    for (Row b = 0; b < rows.size(); ++b) {
      double different = 0;
      double either = 0;
      for (std::size_t column = 0; column < rows.columns(); ++column) {
        const int ones = rows.row<std::uint8_t>(a)[column] + rows.row<std::uint8_t>(b)[column];
        different += ones == 1 ? 1 : 0;
        either += ones > 0 ? 1 : 0;
      }
      ASSERT_EQ(hamming.metric->distance(hamming.queries[a], hamming.stored, b), different);
      ASSERT_EQ(jaccard.metric->distance(jaccard.queries[a], jaccard.stored, b),
                either == 0 ? 0 : different / either);
    }
  }
}

TEST_P(BitWidths, SearchesAreExact) {
  Dice dice;
  for (const char* metric : {"hamming", "jaccard"}) {
    SCOPED_TRACE(metric);
    const Points stored = random_bits(dice, 163, GetParam());
    expect_exact_searches({options_for(metric), stored, random_bits(dice, 21, GetParam())});
  }
}

// The widest would overflow a count kept in a byte.
INSTANTIATE_TEST_SUITE_P(Bits, BitWidths, testing::Values(3, 70, 256, 1100));

TEST(Bits, PackedValuesHoldEightBitsEach) {
  const Points rows = doubles(2, {255, 1, 15, 3});
  const Problem problem(options_for("hamming", /*packed=*/true), rows, rows);
  EXPECT_EQ(problem.stored.columns(), 16);
  EXPECT_EQ(problem.metric->distance(problem.queries[0], problem.stored, 1), 5);
}

TEST(Bits, OtherValuesAreRefusedWithTheirPlace) {
  for (const bool packed : {false, true}) {
    for (const double value : {-1.0, 0.5, packed ? 256.0 : 2.0, 1e100}) {
      const Points rows = doubles(3, {0, 1, 0, 1, 1, value});
      EXPECT_THAT([&] { return Problem(options_for("jaccard", packed), rows, rows); },
                  ThrowsMessage<InputError>(AllOf(HasSubstr("row 2, column 3"), HasSubstr("euclidean"))));
    }
  }
}

}  // namespace
}  // namespace rankcover::naive
