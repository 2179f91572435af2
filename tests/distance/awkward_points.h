// Seeded dense data of the kinds that break rounding arguments.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "src/core/points.h"
#include "src/core/sampling.h"

namespace rankcover::awkward {

enum class Trouble : std::uint8_t {
  kNone,
  kOutliers,
  kOffset,
  kNearTies,
  kMixedScales,
  kFarClusters,
  kTiny,
  kLattice
};
inline constexpr std::array kTroubles{Trouble::kNone,     Trouble::kOutliers,    Trouble::kOffset,
                                      Trouble::kNearTies, Trouble::kMixedScales, Trouble::kFarClusters,
                                      Trouble::kTiny,     Trouble::kLattice};

// From -1 to 1.
inline double noise(std::uint64_t a, std::uint64_t b) {
  return static_cast<double>(scramble(scramble(a) + b) >> 11) * 0x1p-52 - 1;
}

// Rows near a five-dimensional subspace, so that principal axes exist, then spoilt.
inline double value_at(Trouble trouble, std::uint64_t row, std::uint64_t column) {
  double value = 0.02 * noise(row, 100 + column);
  for (std::uint64_t factor = 0; factor < 5; ++factor) value += noise(row, factor) * noise(~factor, column);
  switch (trouble) {
    case Trouble::kOutliers:
      return row % 97 == 5 ? value * 1e9 : value;
    case Trouble::kOffset:
      return value + 4.2e6;
    case Trouble::kNearTies:
      return std::round(value) + 1e-7 * noise(row, 200 + column);
    case Trouble::kMixedScales:
      return value * std::pow(10.0, static_cast<double>(column % 9) - 4);
    case Trouble::kFarClusters:
      return 1e-3 * value + 1e4 * noise(row % 4, column);
    case Trouble::kTiny:
      return value * 1e-30;
    case Trouble::kLattice:
      return std::round(value) + 10;
    case Trouble::kNone:
      break;
  }
  return value;
}

// Byte rows hold the values scaled to 0..255.
inline Points make_points(Kind kind, Trouble trouble, std::size_t rows, std::size_t columns,
                          std::uint64_t first_row = 0) {
  Points points(kind, columns, rows);
  visit_dense(kind, [&]<class T>(T) {
    for (std::size_t i = 0; i < rows * columns; ++i) {
      const double value = value_at(trouble, first_row + i / columns, i % columns);
      points.values<T>()[i] =
          static_cast<T>(kind == Kind::kBytes ? std::clamp(128 + 100 * value, 0.0, 255.0) : value);
    }
  });
  return points;
}

}  // namespace rankcover::awkward
