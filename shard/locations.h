// Where some rows lie in a chart: for choosing their shards.
#pragma once

#include "src/distance/chart.h"

namespace rankcover {

class Locations {
 public:
  Locations(const Chart& chart, const Points& points, Role role);

  // For the kLanes rows from `packet * kLanes`, laid out as in a Packet.
  [[nodiscard]] const float* lead(std::size_t packet) const { return lead_.data() + packet * axes_ * kLanes; }
  [[nodiscard]] float error(std::size_t row) const { return errors_[row]; }
  [[nodiscard]] float at(std::size_t row, std::size_t axis) const {
    return lead(row / kLanes)[axis * kLanes + row % kLanes];
  }

  // A low and a high end on each axis. There is at least one row.
  [[nodiscard]] std::vector<float> box() const;
  // How far a row is outside a box, squared. Only a guide: it ignores the norm and periods.
  [[nodiscard]] double gap(std::size_t row, std::span<const float> box) const;

 private:
  std::size_t axes_;
  Buffer<float> lead_;
  Buffer<float> errors_;
};

}  // namespace rankcover
