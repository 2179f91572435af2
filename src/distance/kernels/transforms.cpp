#include "src/distance/kernels/transforms.h"

#include <bit>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/transforms.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

// Calls `step(tag, at)` on whole vectors, then on what is left over, so each loop body is written once.
template <class Step>
HWY_INLINE void for_each_vector(std::size_t count, const Step& step) {
  std::size_t at = 0;
  for (; at + kWidth <= count; at += kWidth) step(kF, at);
  for (; at + 4 <= count && kWidth > 4; at += 4) step(hn::CappedTag<float, 4>(), at);
  for (; at < count; ++at) step(hn::CappedTag<float, 1>(), at);
}

// A sum to which whole vectors and leftovers are added alike.
template <class T>
class Total {
 public:
  HWY_INLINE Total() : whole_(hn::Zero(hn::ScalableTag<T>())) {}

  template <class Tag>
  HWY_INLINE void add(Tag tag, hn::Vec<Tag> values) {
    if constexpr (hn::MaxLanes(Tag()) == kWidth) {
      whole_ = whole_ + values;
    } else {
      rest_ += hn::GetLane(hn::SumOfLanes(tag, values));
    }
  }
  [[nodiscard]] HWY_INLINE T value() const { return sum_of(whole_) + rest_; }

 private:
  hn::Vec<hn::ScalableTag<T>> whole_;
  T rest_ = 0;
};

template <std::size_t kRows, std::size_t kVectors>
HWY_INLINE void multiply_block(const MatrixView& left, const MatrixView& right, std::size_t row,
                               std::size_t column, std::size_t begin, std::size_t end, float* product) {
  std::array<std::array<Floats, kVectors>, kRows> sums;
  std::array<std::size_t, kRows> rows;
#pragma GCC unroll 8
  for (std::size_t r = 0; r < kRows; ++r) {
    // A short last block repeats its last row.
    rows[r] = std::min(row + r, left.rows - 1);
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      sums[r][v] =
          begin == 0 ? hn::Zero(kF) : hn::LoadU(kF, product + rows[r] * right.columns + column + v * kWidth);
    }
  }
  for (std::size_t inner = begin; inner < end; ++inner) {
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kRows; ++r) {
      const Floats factor = hn::Set(kF, left.values[rows[r] * left.row_step + inner * left.column_step]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Floats other = hn::LoadU(kF, right.values + inner * right.row_step + column + v * kWidth);
        sums[r][v] = hn::MulAdd(factor, other, sums[r][v]);
      }
    }
  }
#pragma GCC unroll 8
  for (std::size_t r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      hn::StoreU(sums[r][v], kF, product + rows[r] * right.columns + column + v * kWidth);
    }
  }
}

}  // namespace

void multiply_matrices(const MatrixView& left, const MatrixView& right, float* product) {
  constexpr std::size_t kDepth = 128;  // A strip of `right` this deep stays in the first-level cache.
  for (std::size_t begin = 0; begin < left.columns; begin += kDepth) {
    const std::size_t end = std::min(left.columns, begin + kDepth);
    for_each_strip<kWidth == 16 ? 4 : 2>(
        right.columns, [&]<std::size_t kVectors>(std::size_t column) HWY_ATTR {
          constexpr std::size_t kRows = kVectors == 1 ? 8 : 4;
          for (std::size_t row = 0; row < left.rows; row += kRows) {
            multiply_block<kRows, kVectors>(left, right, row, column, begin, end, product);
          }
        });
  }
}

// Rounds of 45-degree turns between the two halves, each followed by a perfect shuffle. Signs are scrambled
// first, or smooth rows would gather in a few coordinates.
void mix_row(std::span<float> values, std::span<float> spare) {
  const std::size_t half = values.size() / 2;
  float* __restrict from = values.data();
  float* __restrict to = spare.data();
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    from[i] =
        std::bit_cast<float>(std::bit_cast<std::uint32_t>(from[i]) ^ (i * i * 0x9E3779B9U & 0x80000000U));
  }
  const auto turn = [&](const float* __restrict in, float* __restrict out) HWY_ATTR {
    for_each_vector(half, [&](auto tag, std::size_t at) HWY_ATTR {
      const auto shrink = hn::Set(tag, std::numbers::sqrt2_v<float> / 2);
      const auto first = hn::LoadU(tag, in + at) * shrink;
      const auto second = hn::LoadU(tag, in + half + at) * shrink;
      hn::StoreInterleaved2(first + second, first - second, tag, out + values.size() % 2 + 2 * at);
    });
    if (values.size() % 2 != 0) out[0] = in[2 * half];
  };
  for (std::size_t spread = 1; spread < values.size(); spread *= 4) {
    turn(from, to);
    turn(to, from);
  }
}

float subtract_row(std::span<const float> values, const float* origin, float* difference) {
  Total<float> squares;
  for_each_vector(values.size(), [&](auto tag, std::size_t at) HWY_ATTR {
    const auto some = hn::LoadU(tag, values.data() + at) - hn::LoadU(tag, origin + at);
    hn::StoreU(some, tag, difference + at);
    squares.add(tag, some * some);
  });
  return squares.value();
}

bool check_integers(std::span<const float> values) {
  bool integers = true;
  for_each_vector(values.size(), [&](auto tag, std::size_t at) HWY_ATTR {
    const auto some = hn::LoadU(tag, values.data() + at);
    integers &= hn::AllTrue(tag, some == hn::Round(some));
  });
  return integers;
}

void extend(std::span<const float> values, float* low, float* high) {
  for_each_vector(values.size(), [&](auto tag, std::size_t at) HWY_ATTR {
    const auto some = hn::LoadU(tag, values.data() + at);
    hn::StoreU(hn::Min(some, hn::LoadU(tag, low + at)), tag, low + at);
    hn::StoreU(hn::Max(some, hn::LoadU(tag, high + at)), tag, high + at);
  });
}

template <class Code, class Clamp>
HWY_INLINE Rounding round_clamped(std::span<const float> values, const float* origin, float step, Code* codes,
                                  const Clamp& clamp) {
  Total<float> error;
  Total<float> clamping;
  Total<std::int32_t> sum;
  Total<std::int32_t> squares;
  for_each_vector(values.size(), [&]<class Tag>(Tag tag, std::size_t at) HWY_ATTR {
    const hn::RebindToSigned<Tag> ints;
    const hn::Rebind<Code, Tag> narrow;
    const auto steps =
        (hn::LoadU(tag, values.data() + at) - hn::LoadU(tag, origin + at)) * hn::Set(tag, 1 / step);
    const auto clamped = clamp(tag, steps);
    const auto code = hn::NearestInt(clamped);
    const auto rounded_off = clamped - hn::ConvertTo(tag, code);
    hn::StoreU(hn::DemoteTo(narrow, code), narrow, codes + at);
    error.add(tag, rounded_off * rounded_off);
    clamping.add(tag, (steps - clamped) * (steps - clamped));
    sum.add(ints, code);
    squares.add(ints, code * code);
  });
  return {error.value(), clamping.value(), sum.value(), squares.value()};
}

Rounding round_row(std::span<const float> values, const float* origin, float step, std::uint8_t* codes) {
  return round_clamped(values, origin, step, codes, [](auto tag, auto steps) HWY_ATTR {
    return hn::Min(hn::IfThenElseZero(steps > hn::Zero(tag), steps), hn::Set(tag, 255));
  });
}

Rounding round_row_finely(std::span<const float> values, const float* origin, float step, float reach,
                          std::int16_t* codes) {
  Total<float> squares;
  for_each_vector(values.size(), [&](auto tag, std::size_t at) HWY_ATTR {
    const auto steps =
        (hn::LoadU(tag, values.data() + at) - hn::LoadU(tag, origin + at)) * hn::Set(tag, 1 / step);
    squares.add(tag, steps * steps);
  });
  const float length = std::sqrt(squares.value());
  if (length == kNoLimit) {
    std::fill_n(codes, values.size(), 0);
    return {.squared_clamping = kNoLimit};
  }
  const float shrink = length > reach ? reach / length : 1;
  return round_clamped(values, origin, step, codes,
                       [&](auto tag, auto steps) HWY_ATTR { return steps * hn::Set(tag, shrink); });
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(multiply_matrices);
HWY_EXPORT(mix_row);
HWY_EXPORT(subtract_row);
HWY_EXPORT(check_integers);
HWY_EXPORT(extend);
HWY_EXPORT(round_row);
HWY_EXPORT(round_row_finely);

void multiply(const MatrixView& left, const MatrixView& right, float* product) {
  HWY_DYNAMIC_DISPATCH(multiply_matrices)(left, right, product);
}

void mix(std::span<float> values, std::span<float> spare) { HWY_DYNAMIC_DISPATCH(mix_row)(values, spare); }

float subtract(std::span<const float> values, const float* origin, float* difference) {
  return HWY_DYNAMIC_DISPATCH(subtract_row)(values, origin, difference);
}

bool all_integers(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(check_integers)(values); }

void extend_ranges(std::span<const float> values, float* low, float* high) {
  HWY_DYNAMIC_DISPATCH(extend)(values, low, high);
}

Rounding round_to_codes(std::span<const float> values, const float* origin, float step, std::uint8_t* codes) {
  return HWY_DYNAMIC_DISPATCH(round_row)(values, origin, step, codes);
}

Rounding round_to_fine_codes(std::span<const float> values, const float* origin, float step, float reach,
                             std::int16_t* codes) {
  return HWY_DYNAMIC_DISPATCH(round_row_finely)(values, origin, step, reach, codes);
}

}  // namespace rankcover
#endif
