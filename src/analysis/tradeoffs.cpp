#include "src/analysis/tradeoffs.h"

#include <fmt/format.h>

#include "src/analysis/page.h"

namespace rankcover {
namespace {

// A small gain may be the clock's noise, and is not worth giving up exact answers for.
double price_of(const Tradeoff& point) { return point.exact() ? point.seconds : 1.1 * point.seconds; }

}  // namespace

const Tradeoff* quickest_setting(const IndexCurve& curve, double recall) {
  const Tradeoff* best = nullptr;
  for (const Tradeoff& point : curve.points) {
    // An index that fell back on its scan is only the scan, timed again.
    const bool reaches = point.exact() || (recall < 1 && point.scanned < 1 &&
                                           point.accuracy.recall() - 2 * point.recall_error >= recall);
    if (reaches && (best == nullptr || price_of(point) < price_of(*best))) best = &point;
  }
  return best;
}

Recommendation quickest_for(const SweepFigures& figures, double recall) {
  Recommendation best{figures.curves.data(), figures.curves.front().points.data()};
  for (const IndexCurve& curve : figures.curves) {
    const Tradeoff* point = quickest_setting(curve, recall);
    if (point != nullptr && price_of(*point) < price_of(*best.point)) best = {&curve, point};
  }
  return best;
}

std::string describe_choice(const SweepFigures& figures, Recommendation choice) {
  const auto& [curve, point] = choice;
  return fmt::format(
      "{}, {} at {} ms a query, {}x the scan's speed, after {} s to build", curve->index,
      point->exact() ? "exact" : fmt::format("{}: recall {:.3f}", point->setting, point->accuracy.recall()),
      three_digits(1e3 * point->seconds),
      three_digits(figures.curves.front().points.front().seconds / point->seconds),
      three_digits(curve->build_seconds));
}

}  // namespace rankcover
