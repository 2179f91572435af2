#include "coordinator/output/edge_buckets.h"

#include <utility>

namespace rankcover {

EdgeBuckets::EdgeBuckets(std::size_t buckets, std::filesystem::path place, std::size_t most_held)
    : buckets_(buckets), place_(std::move(place)), most_held_(most_held) {}

void EdgeBuckets::spill() {
  if (!overflow_) {
    overflow_.emplace(place_, random_token()).create();
    overflow_bytes_.emplace(overflow_->path());
    std::filesystem::remove(overflow_->path());
  }
  for (Bucket& bucket : buckets_) {
    const std::vector<Edge> edges = std::exchange(bucket.held, {});
    if (edges.empty()) continue;
    overflow_->write_at(overflow_size_, std::as_bytes(std::span(edges)));
    bucket.spilled.emplace_back(overflow_size_, edges.size());
    overflow_size_ += edges.size() * sizeof(Edge);
  }
  held_ = 0;
}

Buffer<Edge> EdgeBuckets::take(std::size_t bucket) {
  const auto [held, spilled] = std::exchange(buckets_[bucket], {});
  std::size_t size = held.size();
  for (const auto& [offset, count] : spilled) size += count;
  Buffer<Edge> edges(size);
  Edge* next = std::ranges::copy(held, edges.data()).out;
  for (const auto& [offset, count] : spilled) {
    overflow_bytes_->read_at(offset, {reinterpret_cast<char*>(next), count * sizeof(Edge)});
    next += count;
  }
  return edges;
}

}  // namespace rankcover
