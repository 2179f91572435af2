// A second index, for queries unlike the stored rows.
//
// Sketches are fitted to the stored rows. They let nearly every row through for a query outside their range
// or off their axes, and the reference function is then some ten times slower than tiles.
#pragma once

#include <set>

#include "src/index/choice.h"

namespace rankcover {

class SpareIndex {
 public:
  // Tries a few of the queries, and returns `usual` unless another space answers them much sooner. Exact
  // answers are the same.
  [[nodiscard]] const ChosenIndex& choose(const ChosenIndex& usual, const IndexInputs& inputs,
                                          const Points& queries, std::span<const double> bounds, Work& spent);

 private:
  ChosenIndex spare_;
  std::set<SpaceKind> tried_;  // Sketches are built at most once, however many batches come.
};

}  // namespace rankcover
