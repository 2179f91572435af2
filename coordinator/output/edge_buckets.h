// Edges that wait on one rank, sorted into buckets. What does not fit in a fixed amount of memory waits on
// disk.
#pragma once

#include <optional>

#include "src/core/neighbor.h"
#include "src/io/output/hidden_file.h"

namespace rankcover {

struct Edge {
  Id row;
  Neighbor other;
};

class EdgeBuckets {
 public:
  // The overflow lies beside `place`, but has no name there, so not even SIGKILL leaves it behind.
  EdgeBuckets(std::size_t buckets, std::filesystem::path place, std::size_t most_held);

  void add(std::size_t bucket, const Edge& edge) {
    buckets_[bucket].held.push_back(edge);
    if (++held_ >= most_held_) spill();
  }
  // Threads may take different buckets at once.
  [[nodiscard]] Buffer<Edge> take(std::size_t bucket);

 private:
  struct Bucket {
    std::vector<Edge> held;
    std::vector<std::pair<std::uint64_t, std::size_t>> spilled;  // Offsets, and numbers of edges.
  };

  void spill();

  std::vector<Bucket> buckets_;
  std::filesystem::path place_;
  std::size_t most_held_;
  std::size_t held_ = 0;
  std::optional<HiddenFile> overflow_;
  std::optional<Source> overflow_bytes_;
  std::uint64_t overflow_size_ = 0;
};

}  // namespace rankcover
