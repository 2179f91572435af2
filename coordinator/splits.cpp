#include "coordinator/splits.h"

#include <algorithm>
#include <cmath>
#include <optional>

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

  static constexpr int kGlance = 256;
  using Glance = std::array<float, kGlance>;

  [[nodiscard]] Glance sorted_values(std::span<const Row> rows, std::size_t axis) const {
    Glance some;
    for (std::size_t i = 0; i < some.size(); ++i)
      some[i] = coordinates(rows[i * rows.size() / some.size()])[axis];
    std::ranges::sort(some);
    return some;
  }

  // Like nth_element, which would take several times as long while all other ranks wait. Two values from a
  // small sample set aside the rows that are plainly on one side.
  void select(std::span<Row> rows, std::size_t place, const Split& split, const Glance& some) const {
    const auto value = [&](Row row) { return coordinates(row)[split.axis]; };
    const std::size_t likely = place * some.size() / rows.size();
    const float low = some[std::max<std::size_t>(likely, 20) - 20];
    const float high = some[std::min(likely + 20, some.size() - 1)];
    const std::size_t below = sift(rows, [&](Row row) { return value(row) < low; });
    const std::size_t between = sift(rows.subspan(below), [&](Row row) { return value(row) <= high; });
    const auto nth = rows.begin() + static_cast<std::ptrdiff_t>(place);
    if (below <= place && place < below + between) rows = rows.subspan(below, between);
    std::ranges::nth_element(rows, nth, [&](Row a, Row b) { return key(split, a) < key(split, b); });
  }

  // A cut just below or above an axis's middle value, if one gives every region nearly its share. There is
  // none to look for where few rows tie.
  [[nodiscard]] std::optional<Split> cut_between_values(std::span<const Row> rows, Regions node,
                                                        std::uint32_t axis) const {
    constexpr double kMostExcess = 1.02;
    const float middle = sorted_values(rows, axis)[kGlance / 2];
    for (const float value : {middle, std::nextafter(middle, kNoLimit)}) {
      const auto below = std::ranges::count_if(rows, [&](Row row) { return coordinates(row)[axis] < value; });
      const auto regions = static_cast<double>(node.size());
      const double fair = regions * static_cast<double>(below) / static_cast<double>(rows.size());
      const double low = std::round(fair);
      if (4 * std::min(low, regions - low) >= regions &&
          std::max(fair / low, (regions - fair) / (regions - low)) <= kMostExcess)
        return Split{node.first + static_cast<std::size_t>(low), axis, axis, {value, -kNoLimit, 0}};
    }
    return std::nullopt;
  }

  // Also moves the low side's rows to the front, and returns their number.
  std::pair<Split, std::size_t> choose_split(std::span<Row> rows, Regions node) const {
    if (rows.empty()) return {{node.middle(), 0, 0, {}}, 0};
    std::vector<std::pair<double, std::uint32_t>> spreads(std::max<std::size_t>(2, axes_));
    for (std::uint32_t axis = 0; axis < axes_; ++axis) spreads[axis] = {spread(rows, axis), axis};
    std::ranges::sort(spreads, std::greater());

    const auto some = sorted_values(rows, spreads[0].second);
    const bool many_ties = std::ranges::count(some, some[kGlance / 2]) > kGlance / 64;
    for (std::size_t i = 0; many_ties && i < axes_ && 2 * spreads[i].first > spreads[0].first; ++i) {
      if (const std::optional<Split> split = cut_between_values(rows, node, spreads[i].second))
        return {*split,
                sift(rows, [&](Row row) { return coordinates(row)[split->axis] < split->cut.value; })};
    }
    Split split{node.middle(), spreads[0].second, spreads[1].second, {}};
    const std::size_t low = rows.size() * node.low().size() / node.size();
    select(rows, low, split, some);
    split.cut = key(split, rows[low]);
    return {split, low};
  }

  void divide(std::span<Row> rows, Regions node, std::size_t levels) {
    if (node.size() < 2 || levels == 0) return;
    const auto [split, low] = choose_split(rows, node);
    splits_.push_back(split);
    divide(rows.first(low), {node.first, split.first_high}, levels - 1);
    divide(rows.subspan(low), {split.first_high, node.end}, levels - 1);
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
  return SplitFinder(sample).find(node, levels);
}

void SplitTree::add(std::span<const Split> splits) {
  for (const Split& split : splits) {
    std::size_t* link = &nodes_[0].below[1];
    while (*link != 0) link = &nodes_[*link].below[split.first_high > *link ? 1 : 0];
    *link = split.first_high;
    nodes_[split.first_high].split = split;
  }
  added_ += splits.size();
}

}  // namespace rankcover
