#include "src/distance/kernels/boxes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/boxes.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/norms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

template <Norm kNorm, bool kPeriodic>
HWY_INLINE Floats add_gap(Floats key, Floats at, Floats low, Floats high, const Axes& axes,
                          std::size_t axis) {
  auto gap = at - hn::Min(hn::Max(at, low), high);
  if constexpr (kPeriodic)
    gap = hn::Min(hn::Abs(gap), hn::Set(kF, axes.periods[axis]) - hn::Max(high - at, at - low));
  return add_term<kNorm>(key, gap, axes.power);
}

HWY_INLINE LaneMask bits_of(FloatMask mask) {
  LaneMask bits = 0;
  hn::StoreMaskBits(kF, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits & first_lanes(kWidth);
}

template <Norm kNorm, bool kPeriodic>
HWY_INLINE LaneMask reach_box(const Axes& axes, const float* lead, const float* box, const float* limits,
                              LaneMask active) {
  LaneMask beyond = 0;
  for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
    if ((active >> lane & first_lanes(kWidth)) == 0) continue;
    Floats key = hn::Zero(kF);
    for (std::size_t axis = 0; axis < axes.count; ++axis) {
      key = add_gap<kNorm, kPeriodic>(key, hn::Load(kF, lead + axis * kLanes + lane),
                                      hn::Set(kF, box[2 * axis]), hn::Set(kF, box[2 * axis + 1]), axes, axis);
    }
    beyond |= bits_of(key > hn::Load(kF, limits + lane)) << lane;
  }
  return active & ~beyond;
}

// One vector's boxes, from `first`, against the lanes of one half of the packet.
template <Norm kNorm, bool kPeriodic>
HWY_INLINE hn::Vec<RowTag> reach_boxes(const Axes& axes, const float* lead, const float* block,
                                       const float* limits, LaneMask left, std::size_t first, Floats& sums,
                                       BlockKeys& out) {
  constexpr std::size_t kTogether = 4;
  auto reached = hn::Zero(kR);
  while (left != 0) {
    std::array<std::size_t, kTogether> lanes;
    std::array<Floats, kTogether> keys;
#pragma GCC unroll 4
    for (std::size_t q = 0; q < kTogether; ++q) {
      lanes[q] = q == 0 || left != 0 ? static_cast<std::size_t>(std::countr_zero(left)) : lanes[0];
      left &= left - 1;
      keys[q] = hn::Zero(kF);
    }
    for (std::size_t axis = 0; axis < axes.count; ++axis) {
      const Floats low = hn::Load(kF, block + 2 * axis * kBlockBoxes + first);
      const Floats high = hn::Load(kF, block + (2 * axis + 1) * kBlockBoxes + first);
#pragma GCC unroll 4
      for (std::size_t q = 0; q < kTogether; ++q) {
        keys[q] = add_gap<kNorm, kPeriodic>(keys[q], hn::Set(kF, lead[axis * kLanes + lanes[q]]), low, high,
                                            axes, axis);
      }
    }
#pragma GCC unroll 4
    for (std::size_t q = 0; q < kTogether; ++q) {
      hn::Store(keys[q], kF, &out.keys[lanes[q]][first]);
      sums = sums + keys[q];
      const auto beyond = hn::RebindMask(kR, keys[q] > hn::Set(kF, limits[lanes[q]]));
      reached = hn::Or(reached, hn::IfThenZeroElse(beyond, hn::Set(kR, 1U << (lanes[q] % 32))));
    }
  }
  return reached;
}

}  // namespace

LaneMask test_box(const Axes& axes, const float* lead, const float* box, const float* limits,
                  LaneMask active) {
  return with_norm(axes, [&]<Norm kNorm, bool kPeriodic>() HWY_ATTR {
    return reach_box<kNorm, kPeriodic>(axes, lead, box, limits, active);
  });
}

LaneMask test_block(const Axes& axes, const float* lead, const float* block, const float* limits,
                    LaneMask active, BlockKeys& out) {
  return with_norm(axes, [&]<Norm kNorm, bool kPeriodic>() HWY_ATTR {
    LaneMask boxes = 0;
    for (std::size_t first = 0; first < kBlockBoxes; first += kWidth) {
      Floats sums = hn::Zero(kF);
      auto either = hn::Zero(kR);
      for (std::size_t half = 0; half < 2; ++half) {
        const auto reached = reach_boxes<kNorm, kPeriodic>(
            axes, lead, block, limits, active & first_lanes(32) << 32 * half, first, sums, out);
        hn::Store(reached, kR, &out.lane_halves[half][first]);
        either = hn::Or(either, reached);
      }
      hn::Store(sums, kF, &out.sums[first]);
      boxes |= bits_of(hn::RebindMask(kF, hn::Not(either == hn::Zero(kR)))) << first;
    }
    return boxes;
  });
}

// Keys are never negative, so their bits order as they do. The low bits make way for the place.
void divide(const BlockKeys* blocks, std::size_t count, LaneMask lanes, LaneMask* shares) {
  while (lanes != 0) {
    const std::size_t lane = pop_lane(lanes);
    Ints nearest = hn::Set(kI, INT32_MAX);
    for (std::size_t first = 0; first < count; first += kWidth) {
      const Ints keys = hn::BitCast(
          kI, hn::Abs(hn::Load(kF, &blocks[first / kBlockBoxes].keys[lane][first % kBlockBoxes])));
      const Ints placed = hn::Or(hn::AndNot(hn::Set(kI, kTileRows - 1), keys),
                                 hn::Iota(kI, static_cast<std::int32_t>(first)));
      nearest = hn::IfThenElse(hn::FirstN(kI, count - first), hn::Min(nearest, placed), nearest);
    }
    shares[static_cast<std::size_t>(hn::GetLane(hn::MinOfLanes(kI, nearest))) % kTileRows] |= lane_bit(lane);
  }
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(test_box);
HWY_EXPORT(test_block);
HWY_EXPORT(divide);

void divide_among_boxes(const BlockKeys* blocks, std::size_t count, LaneMask lanes, LaneMask* shares) {
  HWY_DYNAMIC_DISPATCH(divide)(blocks, count, lanes, shares);
}

LaneMask lanes_reaching_box(const Axes& axes, const float* lead, const float* box, const float* limits,
                            LaneMask active) {
  return HWY_DYNAMIC_DISPATCH(test_box)(axes, lead, box, limits, active);
}

std::uint32_t measure_block(const Axes& axes, const float* lead, const float* block, const float* limits,
                            LaneMask active, BlockKeys& out) {
  return static_cast<std::uint32_t>(HWY_DYNAMIC_DISPATCH(test_block)(axes, lead, block, limits, active, out));
}

}  // namespace rankcover
#endif
