#include "src/distance/pivot_chart.h"

#include <algorithm>
#include <cfloat>
#include <numeric>

#include "src/core/sampling.h"

namespace rankcover {

// Of a few candidates, the pivots are those whose lengths to the others vary most.
PivotChart::PivotChart(const Metric& metric, const Points& sample) : metric_(metric) {
  if (!metric.has_triangle_inequality() || sample.size() == 0) return;
  const Buffer<Row> others = sample_rows(sample.size(), 128);
  const auto count = static_cast<double>(others.size());
  std::vector<double> lengths(others.size());
  std::vector<std::pair<double, Row>> variances;
  double mean_square = 0;
  for (const Row candidate : sample_rows(sample.size(), 24)) {
    metric.distances(sample[candidate], sample, others, lengths.data());
    for (double& length : lengths) length = metric.length(sample[candidate], length);
    const double mean = std::reduce(lengths.begin(), lengths.end()) / count;
    mean_square = std::inner_product(lengths.begin(), lengths.end(), lengths.begin(), 0.0) / count;
    variances.emplace_back(mean_square - mean * mean, candidate);
  }
  std::ranges::sort(variances, std::greater());
  variances.resize(std::min<std::size_t>(6, variances.size()));
  std::vector<Row> chosen;
  for (const auto& [variance, row] : variances) {
    chosen.push_back(row);
    share_ += mean_square > 0 ? 2 * variance / mean_square : 0;
  }
  share_ = std::min(share_, 1.0);
  pivots_ = sample.gather(chosen);
  axes_.count = chosen.size();
}

void PivotChart::locate(const Points& points, std::span<const Row> rows, Role /*role*/, float* lead,
                        std::size_t stride, float* errors) const {
  PerLane<double> distances;
  PerLane<float> longest{};
  for (std::size_t axis = 0; axis < axes_.count; ++axis) {
    metric_.distances(pivots_[axis], points, rows, distances.data());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lead[axis * stride + i] =
          static_cast<float>(std::min<double>(metric_.length(pivots_[axis], distances[i]), FLT_MAX));
      longest[i] = std::max(longest[i], lead[axis * stride + i]);
    }
  }
  for (std::size_t i = 0; errors != nullptr && i < rows.size(); ++i) {
    errors[i] = 0x1p-20F * longest[i] + 3 * static_cast<float>(metric_.noise()) + 0x1p-120F;
  }
}

float PivotChart::limit_for(RowBytes query, double distance, float error) const {
  if (distance == kInfinity) return kNoLimit;
  return KeyScale{}.limit(static_cast<float>(metric_.length(query, distance)), error);
}

}  // namespace rankcover
