#include "coordinator/splits.h"

#include <algorithm>
#include <cmath>

namespace rankcover {
namespace {

class SplitFinder {
 public:
  explicit SplitFinder(const ChartSample& sample) : sample_(sample), axes_(sample.axes()) {}

  std::vector<Split> find(Regions node, std::size_t levels) {
    std::vector<Entry> entries(sample_.ids.size());
    for (std::size_t row = 0; row < entries.size(); ++row) entries[row].row = row;
    divide(entries, node, levels);
    return std::move(splits_);
  }

 private:
  struct Entry {
    Split::Key key;
    std::size_t row = 0;
  };

  [[nodiscard]] const float* coordinates(const Entry& entry) const {
    return &sample_.coordinates[entry.row * axes_];
  }

  void divide(std::span<Entry> entries, Regions node, std::size_t levels) {
    if (node.size() < 2 || entries.empty() || levels == 0) return;
    std::vector<std::pair<double, std::uint32_t>> spreads(std::max<std::size_t>(2, axes_));
    for (std::uint32_t axis = 0; axis < axes_; ++axis) spreads[axis] = {spread(entries, axis), axis};
    std::ranges::sort(spreads, std::greater());

    Split split{node.middle(), spreads[0].second, spreads[1].second, {}};
    for (Entry& entry : entries) entry.key = split.key({coordinates(entry), 1, sample_.ids[entry.row]});
    const std::size_t low = entries.size() * node.low().size() / node.size();
    std::ranges::nth_element(entries, entries.begin() + static_cast<std::ptrdiff_t>(low),
                             [](const Entry& a, const Entry& b) { return a.key < b.key; });
    split.cut = entries[low].key;
    splits_.push_back(split);
    divide(entries.first(low), node.low(), levels - 1);
    divide(entries.subspan(low), node.high(), levels - 1);
  }

  // The mean absolute deviation of some of the entries, times their number.
  [[nodiscard]] double spread(std::span<const Entry> entries, std::size_t axis) const {
    const std::size_t step = 1 + entries.size() / 2048;
    const std::size_t count = (entries.size() + step - 1) / step;
    double mean = 0;
    for (std::size_t i = 0; i < count; ++i) mean += coordinates(entries[i * step])[axis];
    mean /= static_cast<double>(count);
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += std::abs(coordinates(entries[i * step])[axis] - mean);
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
