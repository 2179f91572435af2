#include "src/distance/projection.h"

#include "src/distance/kernels/transforms.h"

namespace rankcover {

Projection::Projection(const Frame& frame, PrincipalAxes principal)
    : frame_(frame), principal_(std::move(principal)), scale_(frame.scale()) {
  scale_.gain += 2 * drift(kMostAxes);
}

// Each coordinate is a float32 sum over all dimensions. The constant covers centring, the rounding of the
// directions, and the rotation before a sketch.
float Projection::drift(std::size_t count) const {
  return std::sqrt(static_cast<float>(count)) * static_cast<float>(frame_.dimensions() + 64) * 0x1.1p-24F;
}

void Projection::project(const Points& points, std::span<const Row> rows, Role role, std::size_t count,
                         float* projected, Bounds* bounds) const {
  const std::size_t width = frame_.dimensions();
  thread_local Buffer<float> centred;
  centred.resize(kLanes * width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + 1 < rows.size()) points.prefetch(rows[i + 1]);
    const Frame::Encoded encoded = frame_.encode(points[rows[i]], role);
    const std::span<float> offsets(&centred[i * width], width);
    float offset = std::sqrt(subtract(encoded.values, principal_.mean.data(), offsets.data()));
    if (offset > 0x1p50F) {
      // Clamping keeps the sums finite, and never moves two rows apart.
      for (float& value : offsets) value = std::clamp(value, -0x1p50F, 0x1p50F);
      offset = kNoLimit;
    }
    // A neighbour's offset is at most the query's plus the distance, and the gain covers the distance's part.
    bounds[i] = {.error = encoded.error + 2 * drift(kMostAxes) * offset, .offset = offset};
  }
  multiply({centred.data(), rows.size(), width, width},
           {principal_.directions.data(), width, count, principal_.count}, projected);
}

void Projection::locate(const Points& points, std::span<const Row> rows, Role role, float* lead,
                        std::size_t stride, float* errors) const {
  std::array<float, kLanes * kMostAxes> projected;
  PerLane<Bounds> bounds;
  project(points, rows, role, kMostAxes, projected.data(), bounds.data());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t axis = 0; axis < kMostAxes; ++axis)
      lead[axis * stride + i] = projected[i * kMostAxes + axis];
    if (errors != nullptr) errors[i] = bounds[i].error;
  }
}

float Projection::limit_for(RowBytes query, double distance, float error) const {
  return frame_.limit_for(query, distance, error) * scale_.gain * scale_.gain;
}

}  // namespace rankcover
