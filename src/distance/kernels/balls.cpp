#include "src/distance/kernels/balls.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/balls.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats raise_each(Floats values, float power) {
  HWY_ALIGN std::array<float, kWidth> lanes;
  hn::Store(values, kF, lanes.data());
  for (float& lane : lanes) lane = std::pow(lane, power);
  return hn::Load(kF, lanes.data());
}

}  // namespace

float bound(const KeyScale& scale, float radius, const float* errors, LaneMask lanes, float* keys) {
  const Floats shrink = hn::Set(kF, 1 / scale.gain);
  Floats sum = hn::Zero(kF);
  for (std::size_t first = 0; first < static_cast<std::size_t>(std::bit_width(lanes)); first += kWidth) {
    const LaneMask some = lanes >> first;
    const Floats key =
        hn::IfThenElseZero(hn::LoadMaskBits(kF, reinterpret_cast<const std::uint8_t*>(&some)),
                           hn::Min(hn::Load(kF, keys + first), hn::Set(kF, KeyScale::kSaturated)));
    sum = sum + key;
    Floats length = scale.norm == Norm::kSquares ? hn::Sqrt(key) : key;
    if (scale.norm == Norm::kPowers) length = raise_each(key, 1 / scale.power);
    const Floats gap = length * shrink - hn::Set(kF, radius) - hn::Set(kF, 3) * hn::Load(kF, errors + first);
    Floats least = hn::IfThenElseZero(gap > hn::Zero(kF), gap * shrink);
    if (scale.norm == Norm::kSquares) least = least * least;
    if (scale.norm == Norm::kPowers) least = raise_each(least, scale.power);
    hn::Store(least, kF, keys + first);
  }
  return sum_of(sum) / static_cast<float>(lane_count(lanes));
}

LaneMask within(const float* keys, const float* limits, LaneMask lanes) {
  LaneMask beyond = 0;
  for (std::size_t first = 0; first < static_cast<std::size_t>(std::bit_width(lanes)); first += kWidth) {
    LaneMask some = 0;
    hn::StoreMaskBits(kF, hn::Load(kF, keys + first) > hn::Load(kF, limits + first),
                      reinterpret_cast<std::uint8_t*>(&some));
    beyond |= some << first;
  }
  return lanes & ~beyond;
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(bound);
HWY_EXPORT(within);

float bound_ball(const KeyScale& scale, float radius, const float* errors, LaneMask lanes, float* keys) {
  return HWY_DYNAMIC_DISPATCH(bound)(scale, radius, errors, lanes, keys);
}

LaneMask lanes_within(const float* keys, const float* limits, LaneMask lanes) {
  return HWY_DYNAMIC_DISPATCH(within)(keys, limits, lanes);
}

}  // namespace rankcover
#endif
