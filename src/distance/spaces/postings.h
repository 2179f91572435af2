// Some sparse rows turned column-wise: for each column in use, the rows that hold it and their weights.
#pragma once

#include "src/distance/numbering.h"
#include "src/distance/spaces/sparse_space.h"

namespace rankcover {

struct Posting {
  Row place;  // Among the rows given.
  float weight;
};

class Postings {
 public:
  Postings() = default;
  Postings(const SparseSpace& space, std::span<const Row> rows);

  [[nodiscard]] std::size_t lists() const { return starts_.size() - 1; }
  // List 0 is empty, and stands for every column that no row holds.
  [[nodiscard]] std::uint32_t list_of(std::uint64_t column) const { return columns_[column]; }
  // By ascending place.
  [[nodiscard]] std::span<const Posting> operator[](std::size_t list) const {
    return {postings_.data() + starts_[list], starts_[list + 1] - starts_[list]};
  }
  void prefetch(std::size_t list) const { fetch_early(&starts_[list]); }
  // Each row's term, padded to whole vectors.
  [[nodiscard]] const float* terms() const { return terms_.data(); }

 private:
  Numbering columns_;
  Buffer<std::uint64_t> starts_;
  Buffer<Posting> postings_;
  Buffer<float> terms_;
};

}  // namespace rankcover
