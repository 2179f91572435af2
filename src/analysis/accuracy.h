// How near some answers come to the exact ones.
#pragma once

#include <optional>

#include "src/core/neighbor.h"

namespace rankcover {

// Sums over rows, so that ranks can add theirs up.
struct Accuracy {
  double rows = 0;  // Those with any true neighbour.
  double neighbors = 0;
  double recall_sum = 0;
  double recall_squares = 0;
  double rated_rows = 0;  // Those whose distance ratios are defined and finite.
  double a1_sum = 0;
  double a2_sum = 0;
  double unbounded_rows = 0;  // Those with a distance above 0 where the true one is 0.
  double short_rows = 0;      // Those with fewer neighbours than the truth.

  // Both lists are sorted by true distance and free of repeats.
  void add(std::span<const Neighbor> found, std::span<const Neighbor> truth);
  Accuracy& operator+=(const Accuracy& other);

  // The mean share of a row's true neighbours that were found. Where rows tie for the last places, any of
  // them counts. It is 1 if there was nothing to find.
  [[nodiscard]] double recall() const { return rows == 0 ? 1 : recall_sum / rows; }
  // Its standard error, if the rows are a sample.
  [[nodiscard]] double recall_error() const;
  // Means of the ratio of the distances' sums, and of the distances' ratios.
  [[nodiscard]] std::optional<double> a1() const;
  [[nodiscard]] std::optional<double> a2() const;
};

// A stored row's list without the row itself. A list of `full` entries that lacks it loses its last instead.
void drop_self(std::span<const Neighbor> list, Id self, std::size_t full, std::vector<Neighbor>& out);

}  // namespace rankcover
