// Pieces that several kernels share, compiled once for each SIMD target.
#if defined(RANKCOVER_KERNELS_COMMON_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RANKCOVER_KERNELS_COMMON_INL_H
#undef RANKCOVER_KERNELS_COMMON_INL_H
#else
#define RANKCOVER_KERNELS_COMMON_INL_H
#endif

#include <hwy/highway.h>

#include "src/distance/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::RebindToSigned<FloatTag>;
using RowTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using FloatMask = hn::Mask<FloatTag>;

inline constexpr FloatTag kF;
inline constexpr IntTag kI;
inline constexpr RowTag kR;
inline constexpr std::size_t kWidth = hn::MaxLanes(kF);

HWY_INLINE float sum_of(Floats values) { return hn::GetLane(hn::SumOfLanes(kF, values)); }
HWY_INLINE std::int32_t sum_of(Ints values) { return hn::GetLane(hn::SumOfLanes(kI, values)); }

// g++ would otherwise load a vector again for each use, and loads would set the pace.
HWY_INLINE Floats in_register(Floats values) {
#if HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(values.raw));
#endif
  return values;
}

// Compressing in a register is far quicker than compressing to memory on some AMD processors.
template <class Tag, class T>
HWY_INLINE void store_kept(Tag tag, hn::Vec<Tag> values, FloatMask keep, T* out) {
  hn::StoreU(hn::Compress(values, hn::RebindMask(tag, keep)), tag, out);
}

// The end of one lane's shortlist.
class Appender {
 public:
  HWY_INLINE Appender(Shortlists& lists, std::size_t lane)
      : keys_(lists.keys(lane)), rows_(lists.rows(lane)), total_(lists.counts[lane]), count_(total_) {}
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;
  HWY_INLINE ~Appender() { total_ = count_; }

  HWY_INLINE void add(Floats keys, const Row* rows, FloatMask keep) {
    store_kept(kF, keys, keep, keys_ + count_);
    store_kept(kR, hn::LoadU(kR, rows), keep, rows_ + count_);
    count_ += static_cast<std::uint32_t>(hn::CountTrue(kF, keep));
  }

 private:
  float* keys_;
  Row* rows_;
  std::uint32_t& total_;
  std::uint32_t count_;
};

// Covers a tile's rows with strips of at most `kMost` vectors: `scan.operator()<vectors>(first_row)`.
template <std::size_t kMost, class Scan>
HWY_INLINE void for_each_strip(std::size_t rows, const Scan& scan) {
  for (std::size_t first = 0; first < rows; first += kMost * kWidth) {
    const std::size_t vectors = (rows - first + kWidth - 1) / kWidth;
    if (vectors >= kMost) {
      scan.template operator()<kMost>(first);
    } else if (vectors == 1) {
      scan.template operator()<1>(first);
    } else if constexpr (kMost > 2) {
      vectors == 2 ? scan.template operator()<2>(first) : scan.template operator()<3>(first);
    }
  }
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
