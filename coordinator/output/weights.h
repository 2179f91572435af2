// The similarities that UMAP derives from the distances to a row's neighbours.
#pragma once

#include <span>

#include "src/core/neighbor.h"

namespace rankcover {

// Replaces the sorted distances of a list, which lacks the row itself, by exp(-(d - rho) / sigma). Rho is the
// least positive distance, and sigma makes the weights sum to log2 of their number plus one.
void weigh_as_umap(std::span<Neighbor> list);

}  // namespace rankcover
