// Sparse rows as float32 weights, whose products over shared columns give the keys.
#pragma once

#include "src/distance/metrics/sparse_metric.h"
#include "src/distance/space.h"

namespace rankcover {

class SparseSpace final : public Space {
 public:
  struct Encoded {
    float term;
    float error;  // As a query; see KeyScale.
  };

  SparseSpace(const Points& points, const SparseMetric& metric);

  [[nodiscard]] const SparseMetric& sparse_metric() const { return sparse_metric_; }
  // Appends a weight for each of the row's values. No product of two weights underflows or overflows.
  Encoded weigh(RowBytes row, Role role, Buffer<float>& weights) const;

  [[nodiscard]] float key(float terms, float sum) const {
    const float gap = std::max(0.0F, terms - (sum + sum));
    return form_ == SparseForm::kOverlap ? gap / std::max(1.0F, terms - sum) : gap;
  }

  std::string describe() const override { return "float32 postings"; }
  double cycles_per_pair() const override;
  std::unique_ptr<Packet> make_packet() const override;
  std::unique_ptr<Tiles> pack(TileLayout layout) const override;

 private:
  SparseSpace(const Points& points, const SparseMetric& metric, double unit);

  const SparseMetric& sparse_metric_;
  SparseForm form_;
  double weight_unit_;
};

class SparsePacket final : public Packet {
 public:
  explicit SparsePacket(const SparseSpace& space) : space_(space) {}

  [[nodiscard]] SparseRow entries(std::size_t lane) const { return entries_of(query(lane)); }
  // One for each entry.
  [[nodiscard]] const float* weights(std::size_t lane) const { return weights_.data() + starts_[lane]; }
  [[nodiscard]] float term(std::size_t lane) const { return terms_[lane]; }

 private:
  void encode(Role role) override;

  const SparseSpace& space_;
  Buffer<float> weights_;
  PerLane<std::size_t> starts_{};
  PerLane<float> terms_{};
};

}  // namespace rankcover
