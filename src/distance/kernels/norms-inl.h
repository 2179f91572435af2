// How each norm adds a difference to a key, compiled once for each SIMD target.
#if defined(RANKCOVER_KERNELS_NORMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RANKCOVER_KERNELS_NORMS_INL_H
#undef RANKCOVER_KERNELS_NORMS_INL_H
#else
#define RANKCOVER_KERNELS_NORMS_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include "src/distance/kernels/common-inl.h"
#include "src/distance/norm.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {

inline HWY_NOINLINE Floats raise(Floats base, float power) {
  const Floats exponent = hn::Log(kF, hn::Min(hn::Max(base, hn::Set(kF, 0x1p-120F)), hn::Set(kF, 0x1p120F)));
  // The floor is part of every query's error, and the ceiling is above KeyScale::kSaturated.
  return hn::Exp(kF, hn::Min(hn::Max(exponent * hn::Set(kF, power), hn::Set(kF, -80)), hn::Set(kF, 69)));
}

template <Norm kNorm>
HWY_INLINE Floats add_term(Floats key, Floats difference, float power) {
  if constexpr (kNorm == Norm::kSquares) return hn::MulAdd(difference, difference, key);
  if constexpr (kNorm == Norm::kSum) return key + hn::Abs(difference);
  if constexpr (kNorm == Norm::kMax) return hn::Max(key, hn::Abs(difference));
  return key + raise(hn::Abs(difference), power);
}

template <class Run>
HWY_INLINE LaneMask with_norm(const Axes& axes, const Run& run) {
  const auto with_periods = [&]<Norm kNorm>() HWY_ATTR {
    return axes.periods.empty() ? run.template operator()<kNorm, false>()
                                : run.template operator()<kNorm, true>();
  };
  if (axes.norm == Norm::kSquares) return with_periods.template operator()<Norm::kSquares>();
  if (axes.norm == Norm::kSum) return with_periods.template operator()<Norm::kSum>();
  if (axes.norm == Norm::kMax) return with_periods.template operator()<Norm::kMax>();
  return with_periods.template operator()<Norm::kPowers>();
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
