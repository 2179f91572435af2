// The reference formulas for cosine, angle and inner product, for dense and sparse rows alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "src/distance/kernels/reference_sums.h"

namespace rankcover {

inline constexpr double kRightAngle = std::numbers::pi / 2;
// A floor for the longest row's length, which keeps products that underflow within the noise.
inline constexpr double kLeastLongest = 1e-140;

// Distances as chords of the unit sphere.
[[nodiscard]] inline double chord_of_cosine(double distance) { return std::sqrt(2 * distance); }
[[nodiscard]] inline double chord_of_angle(double angle) {
  return 2 * std::sin(std::min(angle, std::numbers::pi) / 2);
}

[[nodiscard]] inline double cosine_of_chord(double chord) { return chord * chord / 2; }
[[nodiscard]] inline double angle_of_chord(double chord) { return 2 * std::asin(std::min(chord / 2, 1.0)); }

// `Sums` knows the kind of row. It has products() and diagonals(), as in reference_sums.h, a row's sum of
// squares(), and the size of its largest() value.
template <class Sums>
class Directions {
 public:
  explicit Directions(Sums sums = {}) : sums_(std::move(sums)) {}

  [[nodiscard]] const Sums& sums() const { return sums_; }

  [[nodiscard]] double cosine(RowBytes first, RowBytes second) const {
    return cosine(first, second, sums_.products(first, second, 1, 1));
  }
  [[nodiscard]] double cosine(RowBytes first, RowBytes second, const Products& unscaled) const {
    const Products sums = in_range(first, second, unscaled).sums;
    if (sums.cross == 0) return 1;
    return std::clamp(1 - sums.cross / std::sqrt(sums.first_squared * sums.second_squared), 0.0, 2.0);
  }

  // From the diagonals of the unit vectors' rhombus, which unlike the arc cosine stays accurate near 0 and
  // pi.
  [[nodiscard]] double angle(RowBytes first, RowBytes second) const {
    const auto [sums, first_scale, second_scale] =
        in_range(first, second, sums_.products(first, second, 1, 1));
    // Right angles must tie with each other and with the zero rows.
    if (sums.cross == 0) return kRightAngle;
    const Products diagonals = sums_.diagonals(first, second, first_scale / std::sqrt(sums.first_squared),
                                               second_scale / std::sqrt(sums.second_squared));
    return 2 * std::atan2(std::sqrt(diagonals.first_squared), std::sqrt(diagonals.second_squared));
  }

  [[nodiscard]] double dot(RowBytes first, RowBytes second) const {
    return 0 - sums_.products(first, second, 1, 1).cross;
  }

  [[nodiscard]] double length(RowBytes row) const {
    const auto [scaled_length, scale] = measure(row);
    return scaled_length / scale;
  }
  [[nodiscard]] double longest(const Points& points) const {
    double most = 0;
    for (std::size_t row = 0; row < points.size(); ++row) most = std::max(most, length(points[row]));
    return most;
  }
  // The factor that brings a row to length 1.
  [[nodiscard]] double unit_scale(RowBytes row) const {
    const auto [scaled_length, scale] = measure(row);
    return scale / scaled_length;
  }

  // The squared chord to a row that is measured in units of the longest and lifted onto the unit sphere.
  [[nodiscard]] double squared_chord_of_dot(RowBytes query, double distance, double longest) const {
    return std::max(0.0, 2 + 2 * (distance / longest / length(query)));
  }

 private:
  struct Scaled {
    Products sums;
    double first_scale;
    double second_scale;
  };

  static bool safe(double squares) { return squares > 1e-150 && squares < 1e150; }

  // A power of two that brings a row to where products of its squares stay in range.
  [[nodiscard]] double safe_scale(RowBytes row) const {
    const double largest = sums_.largest(row);
    return largest == 0 ? 1 : std::ldexp(1.0, std::min(-std::ilogb(largest), 1000));
  }

  [[nodiscard]] Scaled in_range(RowBytes first, RowBytes second, const Products& sums) const {
    if (safe(sums.first_squared) && safe(sums.second_squared)) return {sums, 1, 1};
    const double first_scale = safe_scale(first);
    const double second_scale = safe_scale(second);
    return {sums_.products(first, second, first_scale, second_scale), first_scale, second_scale};
  }

  // The row's length times a scale, and that scale.
  [[nodiscard]] std::pair<double, double> measure(RowBytes row) const {
    if (const double squares = sums_.squares(row, 1); safe(squares)) return {std::sqrt(squares), 1};
    const double scale = safe_scale(row);
    return {std::sqrt(sums_.squares(row, scale)), scale};
  }

  Sums sums_;
};

// Writes `distance(row's bytes)` for each of the rows.
template <class Distance>
void for_each_row(const Points& points, std::span<const Row> rows, double* out, const Distance& distance) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + 1 < rows.size()) points.prefetch(rows[i + 1]);
    out[i] = distance(points[rows[i]]);
  }
}

}  // namespace rankcover
