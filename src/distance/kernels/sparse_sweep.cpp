#include "src/distance/kernels/sparse_sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/sparse_sweep.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

template <bool kOverlap>
class Sweep {
 public:
  HWY_INLINE Sweep(const SweepRows& rows, const SweepQuery& query, Row first, SweepHits& hits)
      : rows_(rows), query_(query), first_(first), hits_(hits) {}

  HWY_INLINE void run(std::size_t count, float* sums) {
    // The frequent columns add at most the product of the two lengths. Most vectors of rows fail even with
    // that.
    const Floats frequent_length = hn::Set(kF, query_.frequent_length);
    const Floats limit = hn::Set(kF, query_.limit);
    const Floats term = hn::Set(kF, query_.term);
    const float* const terms = rows_.terms + first_;
    const float* const lengths = rows_.frequent_lengths + first_;
    std::size_t hopeful = 0;
    for (std::size_t at = 0; at < count; at += kWidth) {
      const Floats most = hn::MulAdd(frequent_length, hn::Load(kF, lengths + at), hn::Load(kF, sums + at));
      offsets_[hopeful] = static_cast<Row>(at);
      hopeful += static_cast<std::size_t>(
          !hn::AllFalse(kF, keys_of(term + hn::Load(kF, terms + at), most) <= limit));
    }
    hits_.count = 0;
    std::size_t done = 0;
    for (; done + 4 <= hopeful; done += 4) complete<4>(offsets_.data() + done, sums);
    for (; done < hopeful; ++done) complete<1>(offsets_.data() + done, sums);
    for (std::size_t at = 0; at < count; at += kWidth) hn::Store(hn::Set(kF, kUntouched), kF, sums + at);
  }

 private:
  // As SparseSpace::key(), but for the floor at 0.
  static HWY_INLINE Floats keys_of(Floats terms, Floats sums) {
    const Floats gaps = hn::NegMulAdd(hn::Set(kF, 2), sums, terms);
    if constexpr (kOverlap) return gaps / hn::Max(hn::Set(kF, 1), terms - sums);
    return gaps;
  }

  template <std::size_t kVectors>
  HWY_INLINE void complete(const Row* offsets, const float* listed_sums) {
    // g++ keeps these in registers only as plain arrays under fully unrolled loops.
    Floats sums[kVectors];     // NOLINT(modernize-avoid-c-arrays)
    Floats touched[kVectors];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      sums[v] = hn::Load(kF, listed_sums + offsets[v]);
      touched[v] = hn::Xor(sums[v], hn::Set(kF, kUntouched));
    }
    for (const FrequentColumn& column : query_.columns) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Floats weights = hn::Load(kF, column.weights + first_ + offsets[v]);
        sums[v] = hn::MulAdd(weights, hn::Set(kF, column.query_weight), sums[v]);
        touched[v] = hn::Or(touched[v], weights);
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Row row = first_ + offsets[v];
      const Floats keys = keys_of(hn::Set(kF, query_.term) + hn::Load(kF, rows_.terms + row), sums[v]);
      const FloatMask untouched = hn::RebindMask(kF, hn::BitCast(kI, touched[v]) == hn::Zero(kI));
      const FloatMask keep = hn::AndNot(untouched, keys <= hn::Set(kF, query_.limit));
      store_kept(kF, hn::IfThenElseZero(keys > hn::Zero(kF), keys), keep, hits_.keys.data() + hits_.count);
      store_kept(kR, hn::Iota(kR, 0) + hn::Set(kR, row), keep, hits_.rows.data() + hits_.count);
      hits_.count += hn::CountTrue(kF, keep);
    }
  }

  std::array<Row, kSweepRows / kWidth> offsets_;
  const SweepRows rows_;
  const SweepQuery query_;
  const Row first_;
  SweepHits& hits_;
};

}  // namespace

void sweep(const SweepRows& rows, const SweepQuery& query, Row first, std::size_t count, float* sums,
           SweepHits& hits) {
  if (rows.overlap) {
    Sweep<true>(rows, query, first, hits).run(count, sums);
  } else {
    Sweep<false>(rows, query, first, hits).run(count, sums);
  }
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(sweep);

void sweep_rows(const SweepRows& rows, const SweepQuery& query, Row first, std::size_t count, float* sums,
                SweepHits& hits) {
  HWY_DYNAMIC_DISPATCH(sweep)(rows, query, first, count, sums, hits);
}

}  // namespace rankcover
#endif
