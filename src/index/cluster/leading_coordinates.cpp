#include "src/index/cluster/leading_coordinates.h"

#include "src/core/parallel.h"

namespace rankcover {

LeadingCoordinates::LeadingCoordinates(const Frame& frame, const Points& points) : frame_(frame) {
  // The axes are wanted however few the rows are.
  if (std::optional<PrincipalAxes> axes =
          find_principal_axes(frame, points, /*total_rows=*/~std::uint64_t{0}))
    projection_.emplace(frame, std::move(*axes));
}

Points LeadingCoordinates::of(const Points& points, std::span<const Row> rows, Role role,
                              std::size_t count) const {
  // Sums of squares of such values stay finite.
  constexpr float kFurthest = 0x1p40F;
  Points leading(Kind::kFloats, count, rows.size());
  const std::size_t width = round_up(count, kVector);
  parallel_ranges(rows.size(), kLanes, [&](std::size_t begin, std::size_t end) {
    std::vector<float> projected(rotated() ? kLanes * width : 0);
    PerLane<Projection::Bounds> unused;
    if (rotated())
      projection_->project(points, rows.subspan(begin, end - begin), role, width, projected.data(),
                           unused.data());
    for (std::size_t i = begin; i < end; ++i) {
      const float* values =
          rotated() ? &projected[(i - begin) * width] : frame_.encode(points[rows[i]], role).values.data();
      std::transform(values, values + count, &leading.values<float>()[i * count],
                     [&](float value) { return std::clamp(value, -kFurthest, kFurthest); });
    }
  });
  return leading;
}

}  // namespace rankcover
