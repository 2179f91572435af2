// The directions in which a sample varies most.
#pragma once

#include <optional>
#include <vector>

#include "src/distance/frame.h"

namespace rankcover {

// Plain numbers, so that one rank can find them for all.
struct PrincipalAxes {
  std::vector<float> mean;
  std::vector<float> directions;  // dimensions x count, row-major; orthonormal but for rounding to float32.
  std::size_t count = 0;          // A multiple of kVector.
  double lead_share = 0;          // Of the variance, in the first Chart::kMostAxes.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(mean, directions, count, lead_share);
  }
};

// Nothing where projecting would not pay: few dimensions or rows, a few dominant columns, or a flat spectrum.
[[nodiscard]] std::optional<PrincipalAxes> find_principal_axes(const Frame& frame, const Points& sample,
                                                               std::uint64_t total_rows);

}  // namespace rankcover
