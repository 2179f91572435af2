#include "src/distance/kernels/bit_tiles.h"

#include "src/distance/kernels/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/bit_tiles.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

using Words = hn::Vec<RowTag>;

// A counter's partial counts may be added up over this many words before total() is due.
constexpr std::size_t kWordsPerTotal = 31;

#if HWY_TARGET == HWY_SCALAR
struct PortableCounter {
  static HWY_INLINE Words partial(Words bits) { return hn::PopulationCount(bits); }
  static HWY_INLINE Words total(Words partials) { return partials; }
};
#else
// Counts in each byte, and joins the four bytes of a word only at the end.
struct PortableCounter {
  static HWY_INLINE Words partial(Words bits) {
    return hn::BitCast(kR, hn::PopulationCount(hn::BitCast(hn::Repartition<std::uint8_t, RowTag>(), bits)));
  }
  static HWY_INLINE Words total(Words partials) {
    const Words even = hn::Set(kR, 0x00FF00FF);
    const Words halves = hn::And(partials, even) + hn::And(hn::ShiftRight<8>(partials), even);
    return hn::And(halves, hn::Set(kR, 0xFFFF)) + hn::ShiftRight<16>(halves);
  }
};
#endif

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
// Enabling VPOPCNTDQ for the compiler would let it into code that must run without.
struct NativeCounter {
  static bool available() {
    return vnni_in_use() && static_cast<bool>(__builtin_cpu_supports("avx512vpopcntdq"));
  }
  static HWY_INLINE Words partial(Words bits) {
    asm("vpopcntd %0, %0" : "+v"(bits.raw));
    return bits;
  }
  static HWY_INLINE Words total(Words partials) { return partials; }
};
#endif

template <class Counter, std::size_t kVectors>
HWY_INLINE std::array<Floats, kVectors> count_differences(const std::uint32_t* stored, std::size_t stride,
                                                          const std::uint32_t* query, std::size_t words) {
  // g++ keeps these in registers only as plain arrays under fully unrolled loops.
  Words totals[kVectors];    // NOLINT(modernize-avoid-c-arrays)
  Words partials[kVectors];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 4
  for (Words& total : totals) total = hn::Zero(kR);
  for (std::size_t word = 0; word < words;) {
#pragma GCC unroll 4
    for (Words& partial : partials) partial = hn::Zero(kR);
    for (const std::size_t end = std::min(words, word + kWordsPerTotal); word < end;
         ++word, stored += stride) {
      const Words bits = hn::Set(kR, query[word]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        partials[v] += Counter::partial(hn::Xor(bits, hn::Load(kR, stored + v * kWidth)));
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) totals[v] += Counter::total(partials[v]);
  }
  std::array<Floats, kVectors> counts;
#pragma GCC unroll 4
  for (std::size_t v = 0; v < kVectors; ++v) counts[v] = hn::ConvertTo(kF, hn::BitCast(kI, totals[v]));
  return counts;
}

// Both rows' ones and their differences add up to twice the union.
HWY_INLINE Floats jaccard_keys(Floats differences, Floats ones) {
  return (differences + differences) / hn::Max(ones + differences, hn::Set(kF, 1));
}

template <class Counter, std::size_t kVectors>
HWY_INLINE LaneMask scan_strip(const BitTile tile, const BitQueries& queries, std::size_t first,
                               LaneMask active, Limits limits, Shortlists& out) {
  std::array<Floats, kVectors> row_limits;
#pragma GCC unroll 4
  for (std::size_t v = 0; v < kVectors; ++v) {
    row_limits[v] = limits.rows == nullptr ? hn::Set(kF, -1) : hn::Load(kF, limits.rows + first + v * kWidth);
  }
  const std::size_t words = queries.words_each;
  LaneMask grown = 0;
  while (active != 0) {
    const std::size_t lane = pop_lane(active);
    auto keys = count_differences<Counter, kVectors>(tile.words + first, round_up(tile.size, kVector),
                                                     queries.words.data() + lane * words, words);
    std::array<FloatMask, kVectors> keep;
    FloatMask any = hn::FirstN(kF, 0);
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      if (queries.key == BitKey::kJaccard) {
        keys[v] = jaccard_keys(
            keys[v], hn::Load(kF, tile.ones + first + v * kWidth) + hn::Set(kF, queries.ones[lane]));
      }
      keep[v] = keys[v] <= hn::Max(hn::Set(kF, limits.lanes[lane]), row_limits[v]);
      any = hn::Or(any, keep[v]);
    }
    if (HWY_LIKELY(hn::AllFalse(kF, any))) continue;
    grown |= lane_bit(lane);
    keep.back() = hn::And(keep.back(), hn::FirstN(kF, tile.size - first - (kVectors - 1) * kWidth));
    Appender appender(out, lane);
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) appender.add(keys[v], tile.rows + first + v * kWidth, keep[v]);
  }
  return grown;
}

template <class Counter>
LaneMask scan_with(const BitTile& tile, const BitQueries& queries, LaneMask active, Limits limits,
                   Shortlists& out) {
  LaneMask grown = 0;
  for_each_strip<4>(tile.size, [&]<std::size_t kVectors>(std::size_t first) HWY_ATTR {
    grown |= scan_strip<Counter, kVectors>(tile, queries, first, active, limits, out);
  });
  return grown;
}

}  // namespace

LaneMask scan_bits(const BitTile& tile, const BitQueries& queries, LaneMask active, Limits limits,
                   Shortlists& out) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  if (NativeCounter::available()) return scan_with<NativeCounter>(tile, queries, active, limits, out);
#endif
  return scan_with<PortableCounter>(tile, queries, active, limits, out);
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(scan_bits);

LaneMask scan_bit_tile(const BitTile& tile, const BitQueries& queries, LaneMask active, Limits limits,
                       Shortlists& out) {
  return HWY_DYNAMIC_DISPATCH(scan_bits)(tile, queries, active, limits, out);
}

}  // namespace rankcover
#endif
