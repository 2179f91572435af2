// Rows of the graph on their way to the rank that puts them in id order. At many ranks this is most of a
// job's traffic, so ids take 32 bits where they can.
#pragma once

#include "coordinator/graph_rows.h"

namespace rankcover {

// One message for each rank, from its `batches` consecutive parts.
[[nodiscard]] std::vector<Bytes> pack_parcels(std::span<const GraphRows> parts, std::size_t batches);

// Fills a batch, whose `first_row` is set, from its part of every rank's message.
void unpack_parcels(std::span<const Bytes> parcels, std::size_t number, GraphBatch& batch);

}  // namespace rankcover
