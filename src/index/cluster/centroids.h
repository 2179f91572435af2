// The centres of clusters of float rows, and k-means.
#pragma once

#include "src/index/approximate/visits.h"
#include "src/index/cluster/cloud.h"

namespace rankcover {

// Running sums of clusters' rows.
class Means {
 public:
  Means(std::size_t clusters, std::size_t columns)
      : columns_(columns), counts_(clusters), sums_(clusters * columns) {}

  void add(std::span<const float> row, std::size_t cluster);
  // Of the clusters that have rows, in their order.
  [[nodiscard]] Points points() const;

 private:
  std::size_t columns_;
  std::vector<std::size_t> counts_;
  std::vector<double> sums_;
};

class Centroids {
 public:
  explicit Centroids(Points points);

  [[nodiscard]] std::size_t size() const { return cloud_.space().points().size(); }
  // Each row's `count` nearest centroids, settled.
  [[nodiscard]] NearLists nearest(const Points& points, std::size_t count, Work& work) const;

 private:
  Cloud cloud_;
  PackedBuckets all_;
};

// Lloyd's rounds, from the first `count` rows. Clusters that run empty are dropped.
[[nodiscard]] Points k_means(const Points& points, std::size_t count, Work& work);

}  // namespace rankcover
