// One row's generalised expansion dimension (Houle, Kashima and Nett, 2012).
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace rankcover {

inline constexpr std::size_t kLocalNeighbors = 200;

// The median over i of the medians over j > i of ln(j / i) / ln(r_j / r_i), where the r are the ascending
// distances to the row's first kLocalNeighbors neighbours. Zero and equal distances are skipped, which may
// leave nothing.
[[nodiscard]] std::optional<double> local_dimension(std::span<const double> radii);

}  // namespace rankcover
