// Balls in the chart whose centres are no rows.
#pragma once

#include "src/index/ball_regions.h"

namespace rankcover {

[[nodiscard]] Balls spheres_around_centroids(const Space& space, const TreeShape& shape,
                                             const TileLayout& leaves);

}  // namespace rankcover
