#include "src/analysis/local_dimension.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace rankcover {
namespace {

// A list's median, which is found only if counting cannot place it.
class LazyMedian {
 public:
  explicit LazyMedian(std::span<float> values) : values_(values) {}

  double value() {
    if (median_) return *median_;
    const auto upper = values_.begin() + std::ssize(values_) / 2;
    std::ranges::nth_element(values_, upper);
    const float lower = values_.size() % 2 == 0 ? *std::max_element(values_.begin(), upper) : *upper;
    return *(median_ = (lower + *upper) / 2);
  }

  bool below(double pivot) {
    if (median_) return *median_ < pivot;
    const auto limit = static_cast<float>(pivot);
    unsigned smaller = 0;
    for (const float slope : values_) smaller += slope < limit ? 1 : 0;
    return 2 * std::size_t{smaller} == values_.size() ? value() < pivot
                                                      : 2 * std::size_t{smaller} > values_.size();
  }

 private:
  std::span<float> values_;
  std::optional<double> median_;
};

// Quickselect. Only the pivots need their medians, which saves nine tenths of the time.
double select_median(std::span<LazyMedian> lists, std::size_t place) {
  while (true) {
    std::swap(lists[lists.size() / 2], lists.back());
    const double pivot = lists.back().value();
    const auto rest =
        std::partition(lists.begin(), lists.end() - 1, [&](LazyMedian& list) { return list.below(pivot); });
    std::swap(*rest, lists.back());
    const auto smaller = static_cast<std::size_t>(rest - lists.begin());
    if (place == smaller) return pivot;
    lists = place < smaller ? lists.first(smaller) : lists.subspan(smaller + 1);
    if (place > smaller) place -= smaller + 1;
  }
}

}  // namespace

std::optional<double> local_dimension(std::span<const double> radii) {
  using Logarithms = std::array<double, kLocalNeighbors>;
  static const Logarithms log_ranks = [] {
    Logarithms logarithms;
    for (std::size_t i = 0; i < logarithms.size(); ++i) logarithms[i] = std::log(static_cast<double>(i + 1));
    return logarithms;
  }();
  const std::size_t count = std::min(radii.size(), kLocalNeighbors);
  const auto twins = static_cast<std::size_t>(std::ranges::count(radii.first(count), 0.0));
  Logarithms log_radii;
  for (std::size_t i = twins; i < count; ++i) log_radii[i] = std::log(radii[i]);

  std::array<float, kLocalNeighbors * kLocalNeighbors / 2> storage;
  std::span<float> unused = storage;
  std::vector<LazyMedian> lists;
  lists.reserve(count);
  for (std::size_t i = twins, further = twins; i < count; ++i) {
    // Equal distances can differ in their last bits, as they do between rows of decimal fractions.
    while (further < count && radii[further] <= radii[i] * (1 + 1e-12)) ++further;
    if (further == count) break;
    for (std::size_t j = further; j < count; ++j) {
      unused[j - further] =
          static_cast<float>(log_ranks[j] - log_ranks[i]) / static_cast<float>(log_radii[j] - log_radii[i]);
    }
    lists.emplace_back(unused.first(count - further));
    unused = unused.subspan(count - further);
  }
  if (lists.empty()) return std::nullopt;
  const std::size_t half = lists.size() / 2;
  const double upper = select_median(lists, half);
  return lists.size() % 2 == 1 ? upper : (select_median(std::span(lists).first(half), half - 1) + upper) / 2;
}

}  // namespace rankcover
