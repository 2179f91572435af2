// A k-NN graph in id order, which takes its rows in any order. Unlike a shard's answers, it needs no entry
// for each row, and is read straight through.
#pragma once

#include <variant>

#include "coordinator/graph_rows.h"

namespace rankcover {

class RowSlots {
 public:
  // Ids are those of one rank's rows. With `narrow`, distances are rounded to float32.
  RowSlots(std::size_t rows, std::size_t k, bool narrow);

  [[nodiscard]] std::size_t size() const { return rows_; }
  [[nodiscard]] std::size_t k() const { return k_; }

  // Threads may place different rows at once.
  void place(const GraphRows& some);
  // Replaces `out` with the rows' lists.
  void copy(IdSpan rows, NeighborLists& out) const;

 private:
  template <class Distance>
  struct [[gnu::packed]] Edge {
    Distance distance;
    Row id;
  };

  std::size_t rows_;
  std::size_t k_;
  std::variant<Buffer<Edge<float>>, Buffer<Edge<double>>> edges_;
};

}  // namespace rankcover
