#include "src/distance/kernels/volumes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/volumes.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats ends_of(const BoxColumns& boxes, std::size_t column, std::size_t first) {
  return hn::LoadU(kF, boxes.ends + column * boxes.stride + first);
}

HWY_INLINE void join_vector(const BoxColumns& boxes, std::size_t first, const float* other, Floats& volume,
                            Floats& growth) {
  const Floats thickness = hn::Set(kF, boxes.thickness);
  Floats before = volume = hn::Set(kF, 1);
  for (std::size_t end = 0; end < 2 * boxes.axes; end += 2) {
    const Floats low = ends_of(boxes, end, first);
    const Floats high = ends_of(boxes, end + 1, first);
    before = before * (high - low + thickness);
    volume = volume *
             (hn::Max(high, hn::Set(kF, other[end + 1])) - hn::Min(low, hn::Set(kF, other[end])) + thickness);
  }
  growth = volume - before;
}

HWY_INLINE FloatMask boxes_from(const BoxColumns& boxes, std::size_t first) {
  return hn::FirstN(kF, std::min(kWidth, boxes.size - first));
}

}  // namespace

void joins(const BoxColumns& boxes, const float* other, float* volumes, float* growths) {
  for (std::size_t first = 0; first < boxes.size; first += kWidth) {
    Floats volume;
    Floats growth;
    join_vector(boxes, first, other, volume, growth);
    hn::StoreU(volume, kF, volumes + first);
    hn::StoreU(growth, kF, growths + first);
  }
}

std::size_t least(const BoxColumns& boxes, const float* other) {
  const Floats none = hn::Set(kF, kNoLimit);
  Floats growths = none;
  Floats volumes = none;
  Floats places = none;
  for (std::size_t first = 0; first < boxes.size; first += kWidth) {
    Floats volume;
    Floats growth;
    join_vector(boxes, first, other, volume, growth);
    const FloatMask better = hn::And(boxes_from(boxes, first),
                                     hn::Or(growth < growths, hn::And(growth == growths, volume < volumes)));
    growths = hn::IfThenElse(better, growth, growths);
    volumes = hn::IfThenElse(better, volume, volumes);
    places = hn::IfThenElse(better, hn::Iota(kF, 0) + hn::Set(kF, static_cast<float>(first)), places);
  }
  volumes = hn::IfThenElse(growths == hn::MinOfLanes(kF, growths), volumes, none);
  places = hn::IfThenElse(volumes == hn::MinOfLanes(kF, volumes), places, none);
  return static_cast<std::uint32_t>(hn::GetLane(hn::MinOfLanes(kF, places)));
}

float new_overlap(const BoxColumns& boxes, std::size_t box, const float* other) {
  const Floats thickness = hn::Set(kF, boxes.thickness);
  Floats sum = hn::Zero(kF);
  for (std::size_t first = 0; first < boxes.size; first += kWidth) {
    Floats before = hn::Set(kF, 1);
    Floats after = before;
    for (std::size_t end = 0; end < 2 * boxes.axes; end += 2) {
      const auto shared = [&](float low, float high) HWY_ATTR {
        const Floats side = hn::Min(ends_of(boxes, end + 1, first), hn::Set(kF, high)) -
                            hn::Max(ends_of(boxes, end, first), hn::Set(kF, low));
        return hn::IfThenZeroElse(side < hn::Zero(kF), side + thickness);
      };
      const float low = boxes.ends[end * boxes.stride + box];
      const float high = boxes.ends[(end + 1) * boxes.stride + box];
      before = before * shared(low, high);
      after = after * shared(std::min(low, other[end]), std::max(high, other[end + 1]));
    }
    // The box shares as much with its old self as before.
    sum = sum + hn::IfThenElseZero(boxes_from(boxes, first), after - before);
  }
  return sum_of(sum);
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(joins);
HWY_EXPORT(least);
HWY_EXPORT(new_overlap);

void measure_joins(const BoxColumns& boxes, const float* other, float* volumes, float* growths) {
  HWY_DYNAMIC_DISPATCH(joins)(boxes, other, volumes, growths);
}

std::size_t least_growing(const BoxColumns& boxes, const float* other) {
  return HWY_DYNAMIC_DISPATCH(least)(boxes, other);
}

float overlap_growth(const BoxColumns& boxes, std::size_t box, const float* other) {
  return HWY_DYNAMIC_DISPATCH(new_overlap)(boxes, box, other);
}

}  // namespace rankcover
#endif
