// The forms for sparse rows of metrics that also take dense ones.
#pragma once

#include "src/distance/metrics/metric_entry.h"

namespace rankcover {

MakeMetric make_sparse_euclidean, make_sparse_jaccard, make_sparse_cosine, make_sparse_angle, make_sparse_dot;

}  // namespace rankcover
