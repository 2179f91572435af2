#include "coordinator/output/row_slots.h"

namespace rankcover {

RowSlots::RowSlots(std::size_t rows, std::size_t k, bool narrow) : rows_(rows), k_(k) {
  if (narrow) {
    edges_.emplace<0>(rows * k);
  } else {
    edges_.emplace<1>(rows * k);
  }
}

void RowSlots::place(const GraphRows& some) {
  const auto place_in = [&]<class Distance>(Buffer<Edge<Distance>>& edges) {
    some.for_each_list(
        [&](Id row) { fetch_early(&edges[row * k_], k_ * sizeof(Edge<Distance>) + 56); },
        [&](Id row, std::span<const Neighbor> list) {
          std::ranges::transform(list, &edges[row * k_], [](const Neighbor& neighbor) {
            return Edge<Distance>{static_cast<Distance>(neighbor.distance), static_cast<Row>(neighbor.id)};
          });
        });
  };
  std::visit(place_in, edges_);
}

void RowSlots::copy(IdSpan rows, NeighborLists& out) const {
  out.offsets.resize(rows.end - rows.begin + 1);
  for (std::size_t row = 0; row < out.offsets.size(); ++row) out.offsets[row] = row * k_;
  out.neighbors.resize(out.offsets.back());
  std::visit(
      [&](const auto& edges) {
        std::ranges::transform(std::span(edges).subspan(rows.begin * k_, out.neighbors.size()),
                               out.neighbors.begin(), [](const auto& edge) {
                                 return Neighbor{edge.distance, edge.id};
                               });
      },
      edges_);
}

}  // namespace rankcover
