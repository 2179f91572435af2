#include "src/distance/kernels/columns.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/columns.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

// Touches nothing past `size`, where another thread may be at work.
template <class Tag, class T>
HWY_INLINE std::size_t split_one(Tag tag, T* values, const float* deciding, std::size_t size, float cut,
                                 T* spare) {
  std::size_t low = 0;
  std::size_t high = 0;
  std::size_t at = 0;
  for (; at + kWidth <= size; at += kWidth) {
    const FloatMask stays = hn::LoadU(kF, deciding + at) <= hn::Set(kF, cut);
    const auto some = hn::LoadU(tag, values + at);
    store_kept(tag, some, stays, values + low);
    store_kept(tag, some, hn::Not(stays), spare + high);
    low += hn::CountTrue(kF, stays);
    high = at + kWidth - low;
  }
  for (; at < size; ++at) {
    const auto stays = static_cast<std::size_t>(deciding[at] <= cut);
    spare[high] = values[low] = values[at];
    low += stays;
    high += 1 - stays;
  }
  std::memcpy(values + low, spare, high * sizeof(T));
  return low;
}

}  // namespace

void measure(const ColumnRange& range, float* box) {
  for (std::size_t column = 0; column < range.count; ++column) {
    const float* values = range.values + column * range.stride;
    Floats low = hn::Set(kF, values[0]);
    Floats high = low;
    for (std::size_t at = 0; at < range.size; at += range.size < kWidth ? 1 : kWidth) {
      const Floats some = range.size < kWidth ? hn::Set(kF, values[at])
                                              : hn::LoadU(kF, values + std::min(at, range.size - kWidth));
      low = hn::Min(low, some);
      high = hn::Max(high, some);
    }
    box[2 * column] = hn::GetLane(hn::MinOfLanes(kF, low));
    box[2 * column + 1] = hn::GetLane(hn::MaxOfLanes(kF, high));
  }
}

std::size_t split(const ColumnRange& range, std::size_t column, float cut) {
  Bytes spare((range.size + kWidth) * sizeof(float));
  auto* spare_floats = reinterpret_cast<float*>(spare.data());
  float* deciding = range.values + column * range.stride;
  split_one(kR, range.rows, deciding, range.size, cut, reinterpret_cast<Row*>(spare.data()));
  for (std::size_t other = 0; other < range.count; ++other) {
    if (other != column)
      split_one(kF, range.values + other * range.stride, deciding, range.size, cut, spare_floats);
  }
  return split_one(kF, deciding, deciding, range.size, cut, spare_floats);
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(measure);
HWY_EXPORT(split);

void measure_box(const ColumnRange& range, float* box) { HWY_DYNAMIC_DISPATCH(measure)(range, box); }

std::size_t split_columns(const ColumnRange& range, std::size_t column, float cut) {
  return HWY_DYNAMIC_DISPATCH(split)(range, column, cut);
}

}  // namespace rankcover
#endif
