#include "src/analysis/accuracy.h"

#include <cmath>

namespace rankcover {
namespace {

double tie_aware_recall(std::span<const Neighbor> found, std::span<const Neighbor> truth) {
  const double last = truth.back().distance;
  const auto tied = [&](std::span<const Neighbor> list) {
    return std::ranges::equal_range(list, last, {}, &Neighbor::distance);
  };
  const auto nearer = static_cast<std::size_t>(tied(found).begin() - found.begin());
  return static_cast<double>(nearer + std::min(tied(found).size(), tied(truth).size())) /
         static_cast<double>(truth.size());
}

double ratio(double found, double truth) { return found == truth ? 1 : found / truth; }

}  // namespace

void Accuracy::add(std::span<const Neighbor> found, std::span<const Neighbor> truth) {
  if (truth.empty()) return;
  const double share = tie_aware_recall(found, truth);
  rows += 1;
  neighbors += static_cast<double>(truth.size());
  recall_sum += share;
  recall_squares += share * share;
  if (found.size() < truth.size()) {
    short_rows += 1;
    return;
  }
  // Ratios of negative distances, as under the inner product, mean nothing.
  if (truth.front().distance < 0) return;
  double found_sum = 0;
  double true_sum = 0;
  double ratios = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    found_sum += found[i].distance;
    true_sum += truth[i].distance;
    ratios += ratio(found[i].distance, truth[i].distance);
  }
  if (!std::isfinite(ratios)) {
    unbounded_rows += 1;
    return;
  }
  rated_rows += 1;
  a1_sum += ratio(found_sum, true_sum);
  a2_sum += ratios / static_cast<double>(truth.size());
}

Accuracy& Accuracy::operator+=(const Accuracy& other) {
  for (const auto sum : {&Accuracy::rows, &Accuracy::neighbors, &Accuracy::recall_sum,
                         &Accuracy::recall_squares, &Accuracy::rated_rows, &Accuracy::a1_sum,
                         &Accuracy::a2_sum, &Accuracy::unbounded_rows, &Accuracy::short_rows})
    this->*sum += other.*sum;
  return *this;
}

double Accuracy::recall_error() const {
  if (rows < 2) return 0;
  return std::sqrt(std::max(0.0, recall_squares / rows - recall() * recall()) / (rows - 1));
}

std::optional<double> Accuracy::a1() const {
  return rated_rows == 0 ? std::nullopt : std::optional(a1_sum / rated_rows);
}
std::optional<double> Accuracy::a2() const {
  return rated_rows == 0 ? std::nullopt : std::optional(a2_sum / rated_rows);
}

void drop_self(std::span<const Neighbor> list, Id self, std::size_t full, std::vector<Neighbor>& out) {
  out.assign(list.begin(), list.end());
  if (std::erase_if(out, [&](const Neighbor& neighbor) { return neighbor.id == self; }) == 0 &&
      out.size() == full)
    out.pop_back();
}

}  // namespace rankcover
