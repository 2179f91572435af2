// Euclidean keys from all coordinates, for scattered rows rather than tiles.
#pragma once

#include <memory>

#include "src/distance/frame.h"
#include "src/distance/space.h"

namespace rankcover {

class RowKeys {
 public:
  class Queries {
   public:
    virtual ~Queries() = default;
    // Takes a packet's queries. Sets any length lost beyond the frame's error, and returns the exact lanes.
    virtual LaneMask load(const Packet& packet, Role role, bool stored, PerLane<float>& losses) = 0;
    virtual void measure(std::size_t lane, std::span<const Row> rows, float* keys, Work& work) const = 0;
  };

  virtual ~RowKeys() = default;
  [[nodiscard]] virtual std::unique_ptr<Queries> make_queries() const = 0;
};

// In 8 bits where that loses nothing, otherwise in float32.
[[nodiscard]] std::unique_ptr<RowKeys> make_row_keys(const Points& points, const Frame& frame);

}  // namespace rankcover
