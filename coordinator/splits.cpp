#include "coordinator/splits.h"

#include <algorithm>
#include <cmath>

#include "src/core/sampling.h"

namespace rankcover {
namespace {

class SplitFinder {
 public:
  explicit SplitFinder(const ChartSample& sample) : sample_(sample), axes_(sample.axes()) {}

  std::vector<Split> find(Regions node, std::size_t levels) {
    Buffer<Row> rows = all_rows(sample_.ids.size());
    divide(rows, node, levels);
    return std::move(splits_);
  }

 private:
  [[nodiscard]] const float* coordinates(Row row) const { return &sample_.coordinates[row * axes_]; }
  [[nodiscard]] Split::Key key(const Split& split, Row row) const {
    return split.key({coordinates(row), 1, sample_.ids[row]});
  }

  // Moves the rows that pass the test to the front, without a branch to mispredict, and returns their number.
  template <class Test>
  static std::size_t sift(std::span<Row> rows, const Test& test) {
    std::size_t passed = 0;
    for (Row& row : rows) {
      const bool passes = test(row);
      std::swap(row, rows[passed]);
      passed += passes ? 1 : 0;
    }
    return passed;
  }

  // Like nth_element, which would take several times as long while all other ranks wait. Two values from a
  // small sample set aside the rows that are plainly on one side.
  void select(std::span<Row> rows, std::size_t place, const Split& split) const {
    const auto value = [&](Row row) { return coordinates(row)[split.axis]; };
    std::array<float, 256> some;
    for (std::size_t i = 0; i < some.size(); ++i) some[i] = value(rows[i * rows.size() / some.size()]);
    std::ranges::sort(some);
    const std::size_t likely = place * some.size() / rows.size();
    const float low = some[std::max<std::size_t>(likely, 20) - 20];
    const float high = some[std::min(likely + 20, some.size() - 1)];
    const std::size_t below = sift(rows, [&](Row row) { return value(row) < low; });
    const std::size_t between = sift(rows.subspan(below), [&](Row row) { return value(row) <= high; });
    const auto nth = rows.begin() + static_cast<std::ptrdiff_t>(place);
    if (below <= place && place < below + between) rows = rows.subspan(below, between);
    std::ranges::nth_element(rows, nth, [&](Row a, Row b) { return key(split, a) < key(split, b); });
  }

  void divide(std::span<Row> rows, Regions node, std::size_t levels) {
    if (node.size() < 2 || rows.empty() || levels == 0) return;
    std::vector<std::pair<double, std::uint32_t>> spreads(std::max<std::size_t>(2, axes_));
    for (std::uint32_t axis = 0; axis < axes_; ++axis) spreads[axis] = {spread(rows, axis), axis};
    std::ranges::sort(spreads, std::greater());

    Split split{node.middle(), spreads[0].second, spreads[1].second, {}};
    const std::size_t low = rows.size() * node.low().size() / node.size();
    select(rows, low, split);
    split.cut = key(split, rows[low]);
    splits_.push_back(split);
    divide(rows.first(low), node.low(), levels - 1);
    divide(rows.subspan(low), node.high(), levels - 1);
  }

  // The mean absolute deviation of some of the rows, times their number.
  [[nodiscard]] double spread(std::span<const Row> rows, std::size_t axis) const {
    const std::size_t step = 1 + rows.size() / 2048;
    const std::size_t count = (rows.size() + step - 1) / step;
    double mean = 0;
    for (std::size_t i = 0; i < count; ++i) mean += coordinates(rows[i * step])[axis];
    mean /= static_cast<double>(count);
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += std::abs(coordinates(rows[i * step])[axis] - mean);
    return sum;
  }

  const ChartSample& sample_;
  std::size_t axes_;
  std::vector<Split> splits_;
};

}  // namespace

ChartSample::ChartSample(const Chart& chart, const OwnedRows& rows, std::span<const Row> chosen)
    : ids(chosen.size()) {
  // A chart without axes puts every row at 0, where ids divide them.
  const std::size_t count = chart.axes().count;
  coordinates.assign(chosen.size() * std::max<std::size_t>(1, count), 0);
  locate_each(
      chart, rows, chosen.size(), [&](std::size_t i) { return chosen[i]; },
      [&](std::size_t i, const Located& row) {
        ids[i] = row.id;
        for (std::size_t axis = 0; axis < count; ++axis) {
          // Rows without a direction have no place, and NaN would break the order.
          const float value = row.at[axis * row.stride];
          coordinates[i * count + axis] = std::isfinite(value) ? value : 0;
        }
      });
}

void ChartSample::append(const ChartSample& other, std::size_t begin, std::size_t end) {
  if (begin == end) return;
  const float* values = other.coordinates.data();
  coordinates.insert(coordinates.end(), values + begin * other.axes(), values + end * other.axes());
  ids.insert(ids.end(), other.ids.data() + begin, other.ids.data() + end);
}

std::vector<Split> find_splits(const ChartSample& sample, Regions node, std::size_t levels) {
  return sample.ids.empty() ? std::vector<Split>() : SplitFinder(sample).find(node, levels);
}

}  // namespace rankcover
