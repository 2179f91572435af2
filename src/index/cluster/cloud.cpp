#include "src/index/cluster/cloud.h"

#include "src/distance/metrics/registry.h"
#include "src/index/approximate/quick_space.h"

namespace rankcover {

Cloud::Cloud(Points points, const Spec& spec)
    : points_(std::move(points)),
      metric_(make_metric({}, {points_.kind(), points_.columns()})),
      frame_(dynamic_cast<const VectorMetric&>(*metric_), points_, points_.size()),
      space_(make_quick_space(points_, *metric_, &frame_, spec)) {}

}  // namespace rankcover
