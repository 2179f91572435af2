// KProp's influence graph (Houle, Oria, Satoh and Sun, 2011 and 2013), spread over the ranks.
#pragma once

#include "coordinator/analysis/label_file.h"
#include "coordinator/graph_rows.h"
#include "src/index/approximate/lists.h"

namespace rankcover {

// A rank's part. Its own rows are numbered first, in an order that keeps neighbours close in memory. After
// them come the other ranks' rows that influence them, rank by rank.
struct Influence {
  Buffer<Id> ids;             // Of its own rows.
  std::vector<Label> labels;  // Those that they were given.
  // For each of them, the rows that influence it, by ascending id, so that sums round alike on any number of
  // ranks. A labelled row has none.
  RowLists sources;
  Buffer<double> weights;  // One for each source, or none if all are 1.
  RowLists exports;        // For each rank, the rows here that it needs, in its order.
  std::size_t imports = 0;
};

// Collective. Between them the ranks bring a list for every id below `rows`, without the row itself. Given a
// `mutual_weight`, edges are weighted by similarity, and by that factor where both ends list each other.
[[nodiscard]] Influence build_influence(Transport& transport, GraphRows graph, std::uint64_t rows,
                                        const GivenLabels& given, std::optional<double> mutual_weight);

}  // namespace rankcover
