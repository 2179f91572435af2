#include "src/analysis/doubling.h"

#include <cmath>
#include <map>

namespace rankcover {

std::size_t count_cover(const Ruler& ruler, const Points& points, std::vector<Row> rows, double radius) {
  std::vector<double> radii;
  std::size_t balls = 0;
  for (; !rows.empty(); ++balls) {
    ruler.measure(points[rows.front()], points, std::span(rows).subspan(1), radii);
    std::size_t left = 0;
    for (std::size_t i = 0; i < radii.size(); ++i) {
      if (radii[i] > radius) rows[left++] = rows[i + 1];
    }
    rows.resize(left);
  }
  return balls;
}

std::vector<DoublingScale> doubling_by_scale(std::span<const BallCover> covers, std::size_t centres) {
  std::map<int, std::vector<BallCover>> by_scale;
  for (const BallCover& cover : covers) by_scale[cover.scale].push_back(cover);
  std::vector<DoublingScale> scales;
  for (auto& [scale, some] : by_scale) {
    some.resize(centres, {.scale = scale, .rows = 1, .balls = 1});
    double balls = 0;
    double rows = 0;
    std::vector<double> dimensions;
    for (const BallCover& cover : some) {
      balls += cover.balls;
      rows += cover.rows;
      dimensions.push_back(std::log2(cover.balls));
    }
    const Spread spread = spread_of(dimensions);
    const auto count = static_cast<double>(centres);
    // A ball that is past its last scale has lost no rows.
    const double ceiling = std::max(std::log2(rows / count), scales.empty() ? 0 : scales.back().ceiling);
    scales.push_back({std::ldexp(1.0, scale), std::log2(balls / count), spread.most, ceiling, spread});
  }
  return scales;
}

}  // namespace rankcover
