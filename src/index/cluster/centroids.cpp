#include "src/index/cluster/centroids.h"

namespace rankcover {
namespace {

RowLists one_list_of_all(std::size_t count) {
  RowLists lists;
  lists.push_back(all_rows(count));
  return lists;
}

}  // namespace

void Means::add(std::span<const float> row, std::size_t cluster) {
  ++counts_[cluster];
  double* sums = &sums_[cluster * columns_];
  for (const float value : row) *sums++ += value;
}

Points Means::points() const {
  Points means(Kind::kFloats, columns_);
  std::vector<float> mean(columns_);
  for (std::size_t cluster = 0; cluster < counts_.size(); ++cluster) {
    if (counts_[cluster] == 0) continue;
    for (std::size_t i = 0; i < columns_; ++i)
      mean[i] = static_cast<float>(sums_[cluster * columns_ + i] / static_cast<double>(counts_[cluster]));
    means.push_back(std::as_bytes(std::span(mean)));
  }
  return means;
}

// Rows lie well outside the centroids' range, to which 8-bit codes would clamp them.
Centroids::Centroids(Points points)
    : cloud_(std::move(points), Spec("centroids:sketch=no")), all_(cloud_.space(), one_list_of_all(size())) {}

NearLists Centroids::nearest(const Points& points, std::size_t count, Work& work) const {
  const RowLists everyone = one_list_of_all(points.size());
  NearLists lists(points.size(), count, NearLists::Repeats::kNever);
  work += visit_buckets(*cloud_.space().encode(points, everyone[0]), everyone, all_, lists);
  lists.settle_all();
  return lists;
}

Points k_means(const Points& points, std::size_t count, Work& work) {
  constexpr int kRounds = 6;
  Points centres = points.gather(all_rows(count));
  for (int round = 0; round < kRounds; ++round) {
    const NearLists nearest = Centroids(std::move(centres)).nearest(points, 1, work);
    Means means(count, points.columns());
    for (std::size_t row = 0; row < points.size(); ++row)
      means.add(points.row<float>(row), nearest.rows(row).front());
    centres = means.points();
  }
  return centres;
}

}  // namespace rankcover
