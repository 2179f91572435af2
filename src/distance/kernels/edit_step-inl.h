// One step of Myers' bit-parallel edit distance, for a different stored string in each vector lane.
#if defined(RANKCOVER_KERNELS_EDIT_STEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RANKCOVER_KERNELS_EDIT_STEP_INL_H
#undef RANKCOVER_KERNELS_EDIT_STEP_INL_H
#else
#define RANKCOVER_KERNELS_EDIT_STEP_INL_H
#endif

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {

// One word of a column of the table of distances between prefixes: the cells that are one more, and one less,
// than the cell above.
template <class Word>
struct EditColumn {
  static constexpr hn::ScalableTag<Word> kTag{};
  using Bits = hn::Vec<hn::ScalableTag<Word>>;

  // How the last cell of the word above changed from the column before. The table's top edge always rises.
  struct Carry {
    Bits not_rise;
    Bits fall;
  };

  static HWY_INLINE EditColumn first() { return {hn::Not(hn::Zero(kTag)), hn::Zero(kTag)}; }
  static HWY_INLINE Carry top_edge() { return {hn::Zero(kTag), hn::Zero(kTag)}; }

  // Moves on by one character of the query, and returns the carry for the word below.
  HWY_INLINE Carry advance(Bits matches, Carry carry) {
    const Bits free = hn::Or(matches, carry.fall);
    const Bits as_diagonal = hn::Or(hn::Xor(hn::And(free, rises) + rises, rises), hn::Or(free, falls));
    const Bits not_rise = hn::AndNot(falls, hn::Or(as_diagonal, rises));
    const Bits fall = hn::And(as_diagonal, rises);
    const Bits not_rise_above = hn::Or(not_rise + not_rise, carry.not_rise);
    rises = hn::Or(hn::Or(fall + fall, carry.fall), hn::AndNot(as_diagonal, not_rise_above));
    falls = hn::AndNot(not_rise_above, as_diagonal);
    constexpr int kTop = 8 * sizeof(Word) - 1;
    return {hn::ShiftRight<kTop>(not_rise), hn::ShiftRight<kTop>(fall)};
  }

  // The last occupied cell less the cell above the word, modulo the word's range.
  [[nodiscard]] HWY_INLINE Bits climb(Bits occupied) const {
    return hn::PopulationCount(hn::And(rises, occupied)) - hn::PopulationCount(hn::And(falls, occupied));
  }

  Bits rises;
  Bits falls;
};

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
