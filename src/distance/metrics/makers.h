// One function for each metric. The registry has checked that the options and the kind of data suit it.
#pragma once

#include "src/distance/metrics/registry.h"

namespace rankcover {

using MetricPointer = std::unique_ptr<Metric>;

MetricPointer make_euclidean(const MetricOptions& options, DataShape shape);
MetricPointer make_manhattan(const MetricOptions& options, DataShape shape);
MetricPointer make_chebyshev(const MetricOptions& options, DataShape shape);
MetricPointer make_minkowski(const MetricOptions& options, DataShape shape);
MetricPointer make_cosine(const MetricOptions& options, DataShape shape);
MetricPointer make_angle(const MetricOptions& options, DataShape shape);
MetricPointer make_dot(const MetricOptions& options, DataShape shape);
MetricPointer make_haversine(const MetricOptions& options, DataShape shape);
MetricPointer make_hamming(const MetricOptions& options, DataShape shape);
MetricPointer make_jaccard(const MetricOptions& options, DataShape shape);
MetricPointer make_sparse_euclidean(const MetricOptions& options, DataShape shape);
MetricPointer make_sparse_cosine(const MetricOptions& options, DataShape shape);
MetricPointer make_sparse_angle(const MetricOptions& options, DataShape shape);
MetricPointer make_sparse_dot(const MetricOptions& options, DataShape shape);
MetricPointer make_sparse_jaccard(const MetricOptions& options, DataShape shape);
MetricPointer make_edit(const MetricOptions& options, DataShape shape);

}  // namespace rankcover
