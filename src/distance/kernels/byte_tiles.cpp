#include "src/distance/kernels/byte_tiles.h"

#include <cstring>

#include "src/distance/kernels/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/byte_tiles.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

HWY_INLINE Ints load_words(const void* bytes) {
  Ints words;
  std::memcpy(&words, bytes, sizeof words);
  return words;
}

// Sums the four byte products of each word as two pairs of 16-bit products, which every target has.
struct PairProducts {
  static constexpr std::size_t kOperands = 2;
  static constexpr std::size_t kStripVectors = kWidth == 16 ? 4 : 2;
  struct Sum {
    Ints low;
    Ints high;
  };
  using Query = std::array<Ints, kOperands>;

  static HWY_INLINE Ints even_bytes(Ints words) { return hn::And(words, hn::Set(kI, 0x00FF00FF)); }
  static HWY_INLINE Ints odd_bytes(Ints words) { return even_bytes(hn::ShiftRight<8>(words)); }

#if HWY_TARGET == HWY_SCALAR
  static HWY_INLINE Query prepare(Ints codes) {
    const auto less_offset = [](Ints pair) {
      return hn::Set(kI, ((pair.raw >> 16) - 128) * 0x10000 | ((pair.raw - 128) & 0xFFFF));
    };
    return {less_offset(even_bytes(codes)), less_offset(odd_bytes(codes))};
  }
  static HWY_INLINE void add_pairs(Sum& sum, Ints stored, Ints query) {
    sum.low.raw += static_cast<std::int16_t>(stored.raw) * static_cast<std::int16_t>(query.raw) +
                   (stored.raw >> 16) * (query.raw >> 16);
  }
  static HWY_INLINE Ints total(const Sum& sum) { return sum.low; }
#else
  static constexpr hn::Repartition<std::int16_t, IntTag> kHalves{};

  static HWY_INLINE Query prepare(Ints codes) {
    const auto offset = hn::Set(kHalves, 128);
    return {hn::BitCast(kI, hn::BitCast(kHalves, even_bytes(codes)) - offset),
            hn::BitCast(kI, hn::BitCast(kHalves, odd_bytes(codes)) - offset)};
  }
  static HWY_INLINE void add_pairs(Sum& sum, Ints stored, Ints query) {
    sum.low = hn::ReorderWidenMulAccumulate(kI, hn::BitCast(kHalves, stored), hn::BitCast(kHalves, query),
                                            sum.low, sum.high);
  }
  static HWY_INLINE Ints total(const Sum& sum) { return hn::RearrangeToOddPlusEven(sum.low, sum.high); }
#endif
  static HWY_INLINE void add(Sum& sum, Ints stored, const Query& query) {
    add_pairs(sum, even_bytes(stored), query[0]);
    add_pairs(sum, odd_bytes(stored), query[1]);
  }
  static HWY_INLINE Sum zero() { return {hn::Zero(kI), hn::Zero(kI)}; }
};

struct FineProducts : PairProducts {
  static constexpr std::size_t kOperands = 1;
  using Query = std::array<Ints, kOperands>;

  static HWY_INLINE Query prepare(Ints codes) { return {codes}; }
  static HWY_INLINE void add(Sum& sum, Ints stored, const Query& query) { add_pairs(sum, stored, query[0]); }
};

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
// Highway has no VNNI operation, and enabling it for the compiler would let it into code that must run
// without.
template <bool kFine>
struct VnniProducts {
  static constexpr std::size_t kOperands = 1;
  static constexpr std::size_t kStripVectors = 4;
  // With __m512i, whose lanes are 64 bits, g++ keeps two copies of every sum.
  using Sum = std::int32_t __attribute__((vector_size(64)));
  using Query = std::array<Ints, kOperands>;

  static HWY_INLINE Query prepare(Ints codes) {
    return {kFine ? codes : hn::Xor(codes, hn::BitCast(kI, hn::Set(kR, 0x80808080U)))};
  }
  static HWY_INLINE void add(Sum& sum, Ints stored, const Query& query) {
    Sum result = sum;
    if constexpr (kFine) {
      asm("vpdpwssd %2, %1, %0" : "+v"(result) : "v"(stored.raw), "v"(query[0].raw));
    } else {
      asm("vpdpbusd %2, %1, %0" : "+v"(result) : "v"(stored.raw), "v"(query[0].raw));
    }
    sum = result;
  }
  static HWY_INLINE Ints total(const Sum& sum) { return Ints{reinterpret_cast<__m512i>(sum)}; }
  static HWY_INLINE Sum zero() { return Sum{}; }
};
#endif

template <bool kFine, class Run>
HWY_INLINE auto with_products(const Run& run) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  if (vnni_in_use()) return run(VnniProducts<kFine>{});
#endif
  return run(std::conditional_t<kFine, FineProducts, PairProducts>{});
}

enum class Mode : std::uint8_t { kOneWay, kBothWays, kReachOnly };

template <class Products, std::size_t kVectors, Mode kMode>
class StripScan {
 public:
  static constexpr bool kBothWays = kMode == Mode::kBothWays;
  static constexpr std::size_t kQueries = 4;
  using Lanes = std::array<std::size_t, kQueries>;

  HWY_INLINE StripScan(const ByteTile& tile, const ByteQueries& queries, std::size_t first_row, Limits limits,
                       Shortlists* out)
      : tile_(tile), queries_(queries), first_row_(first_row), limits_(limits), out_(out) {}

  HWY_INLINE LaneMask run(LaneMask active) {
    for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
      const Ints allowance = allowed(limits_.lanes + lane) - hn::Load(kI, queries_.terms.data() + lane);
      hn::Store(hn::ShiftRight<1>(allowance), kI, lane_allowance_.data() + lane);
    }
    for (std::size_t row = first_row_; row < first_row_ + kVectors * kWidth; row += kWidth) {
      const Ints terms = hn::Load(kI, tile_.terms + row);
      hn::Store(hn::ShiftRight<1>(terms), kI, half_terms_.data() + row);
      if constexpr (kBothWays) {
        hn::Store(hn::ShiftRight<1>(terms - allowed(limits_.rows + row)), kI, row_demand_.data() + row);
      }
    }
    LaneMask grown = 0;
    while (active != 0) {
      Lanes lanes;
      const std::size_t real = lane_count(active);
      lanes[0] = pop_lane(active);
#pragma GCC unroll 4
      for (std::size_t q = 1; q < kQueries; ++q) lanes[q] = active != 0 ? pop_lane(active) : lanes[0];
      grown |= multiply(lanes, real);
    }
    return grown;
  }

 private:
  using Dots = std::array<Ints, kVectors>;

  // Limits as squared distances between codes, rounded up.
  HWY_INLINE Ints allowed(const float* limits) const {
    const Floats codes = hn::Load(kF, limits) * hn::Set(kF, (1 + 0x1p-20F) / queries_.key_unit);
    return hn::ConvertTo(kI, hn::Min(codes, hn::Set(kF, 0x1p30F))) + hn::Set(kI, 2);
  }

  HWY_INLINE LaneMask multiply(const Lanes& lanes, std::size_t real) {
    // g++ keeps these in registers only as plain arrays under fully unrolled loops.
    typename Products::Sum sums[kQueries][kVectors];  // NOLINT(modernize-avoid-c-arrays)
    std::array<const std::int32_t*, kQueries> operands;
    const std::size_t words = queries_.words;
#pragma GCC unroll 4
    for (std::size_t q = 0; q < kQueries; ++q) {
      operands[q] = queries_.operands.data() + lanes[q] * Products::kOperands * round_up(words, kVector);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) sums[q][v] = Products::zero();
    }
    const std::size_t stride = round_up(tile_.size, kVector);
    const std::uint32_t* stored = tile_.words + first_row_;
    std::size_t word = 0;
    do {
#pragma GCC unroll 4
      for (std::size_t q = 0; q < kQueries; ++q) {
        typename Products::Query query;
#pragma GCC unroll 2
        for (std::size_t o = 0; o < Products::kOperands; ++o) {
          query[o] = hn::Set(kI, operands[q][o * round_up(words, kVector) + word]);
        }
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kVectors; ++v) {
          Products::add(sums[q][v], hn::BitCast(kI, hn::Load(kR, stored + v * kWidth)), query);
        }
      }
      stored += stride;
    } while (++word < words);

    LaneMask grown = 0;
#pragma GCC unroll 4
    for (std::size_t q = 0; q < kQueries; ++q) {
      Dots dots;
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) dots[v] = Products::total(sums[q][v]);
      if constexpr (kMode == Mode::kReachOnly) {
        grown |= static_cast<LaneMask>(any_within(dots, lanes[q])) << lanes[q];
      } else if (HWY_UNLIKELY(any_within(dots, lanes[q])) && q < real) {
        append(dots, lanes[q]);
        grown |= lane_bit(lanes[q]);
      }
    }
    return grown;
  }

  HWY_INLINE Ints least_excess(const Dots& dots, const PerLane<std::int32_t>& needed) const {
    Ints least = hn::Load(kI, needed.data() + first_row_) - dots[0];
#pragma GCC unroll 4
    for (std::size_t v = 1; v < kVectors; ++v) {
      least = hn::Min(least, hn::Load(kI, needed.data() + first_row_ + v * kWidth) - dots[v]);
    }
    return least;
  }

  // Works on halved terms, which saves doubling every product; allowed() has room for the rounding.
  HWY_INLINE bool any_within(const Dots& dots, std::size_t lane) const {
    auto within = least_excess(dots, half_terms_) < hn::Set(kI, lane_allowance_[lane]);
    if constexpr (kBothWays) {
      within = hn::Or(within, least_excess(dots, row_demand_) < hn::Set(kI, -(queries_.terms[lane] >> 1)));
    }
    return !hn::AllFalse(kI, within);
  }

  HWY_INLINE void append(const Dots& dots, std::size_t lane) {
    Appender appender(*out_, lane);
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      const std::size_t row = first_row_ + v * kWidth;
      const Ints squared =
          hn::Load(kI, tile_.terms + row) + hn::Set(kI, queries_.terms[lane]) - dots[v] - dots[v];
      const Floats keys = hn::ConvertTo(kF, squared) * hn::Set(kF, queries_.key_unit);
      const Floats own = hn::Set(kF, limits_.lanes[lane]);
      const Floats limit = kBothWays ? hn::Max(own, hn::Load(kF, limits_.rows + row)) : own;
      FloatMask keep = keys <= limit;
      if (v + 1 == kVectors) keep = hn::And(keep, hn::FirstN(kF, tile_.size - row));
      appender.add(keys, tile_.rows + row, keep);
    }
  }

  PerLane<std::int32_t> lane_allowance_;
  PerLane<std::int32_t> half_terms_;
  PerLane<std::int32_t> row_demand_;
  const ByteTile tile_;
  const ByteQueries& queries_;
  const std::size_t first_row_;
  const Limits limits_;
  Shortlists* const out_;
};

}  // namespace

void set_query(ByteQueries& queries, std::size_t lane, const std::uint8_t* codes) {
  const auto set = [&]<class Products>(Products) HWY_ATTR {
    const std::size_t stride = round_up(queries.words, kVector);
    queries.operands.resize(kLanes * Products::kOperands * stride);
    std::int32_t* operands = queries.operands.data() + lane * Products::kOperands * stride;
    for (std::size_t word = 0; word < queries.words; word += kWidth) {
      const auto query = Products::prepare(load_words(codes + 4 * word));
      for (std::size_t o = 0; o < Products::kOperands; ++o)
        hn::Store(query[o], kI, operands + o * stride + word);
    }
  };
  queries.fine ? with_products<true>(set) : with_products<false>(set);
}

template <Mode kMode>
HWY_INLINE LaneMask scan_strips(const ByteTile& tile, const ByteQueries& queries, LaneMask active,
                                Limits limits, Shortlists* out) {
  const auto scan = [&]<class Products>(Products) HWY_ATTR {
    LaneMask grown = 0;
    for_each_strip<Products::kStripVectors>(tile.size, [&]<std::size_t kVectors>(std::size_t first) HWY_ATTR {
      const LaneMask open = kMode == Mode::kReachOnly ? active & ~grown : active;
      grown |= StripScan<Products, kVectors, kMode>(tile, queries, first, limits, out).run(open);
    });
    return grown;
  };
  if constexpr (kMode != Mode::kReachOnly) {
    if (queries.fine) return with_products<true>(scan);
  }
  return with_products<false>(scan);
}

LaneMask scan_tile(const ByteTile& tile, const ByteQueries& queries, LaneMask active, Limits limits,
                   Shortlists& out) {
  return limits.rows == nullptr ? scan_strips<Mode::kOneWay>(tile, queries, active, limits, &out)
                                : scan_strips<Mode::kBothWays>(tile, queries, active, limits, &out);
}

LaneMask reach_tile(const ByteTile& tile, const ByteQueries& queries, LaneMask active, const float* limits) {
  return scan_strips<Mode::kReachOnly>(tile, queries, active, {limits}, nullptr);
}

void row_keys(const std::uint8_t* query, std::int32_t query_term, float key_unit, const ByteRows& matrix,
              std::span<const Row> rows, float* keys) {
  constexpr std::size_t kTogether = 4;
  constexpr std::size_t kAhead = 2 * kTogether;
  // A code of 128 multiplies by zero, so whatever follows a stored row does no harm.
  thread_local Buffer<std::uint8_t> storage;
  const std::size_t length = round_up(matrix.stride, sizeof(Ints));
  storage.resize(length);
  std::uint8_t* padded = storage.data();
  std::fill(std::copy_n(query, matrix.stride, padded), padded + length, 128);
  with_products<false>([&]<class Products>(Products) HWY_ATTR {
    const auto row_at = [&](std::size_t i) { return rows[std::min(i, rows.size() - 1)]; };
    for (std::size_t first = 0; first < rows.size(); first += kTogether) {
      typename Products::Sum sums[kTogether];  // NOLINT(modernize-avoid-c-arrays)
      std::array<const std::uint8_t*, kTogether> stored;
      std::array<const std::uint8_t*, kTogether> later;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kTogether; ++i) {
        sums[i] = Products::zero();
        stored[i] = matrix.codes + row_at(first + i) * matrix.stride;
        later[i] = matrix.codes + row_at(first + i + kAhead) * matrix.stride;
        __builtin_prefetch(matrix.terms + row_at(first + i + kAhead));
        __builtin_prefetch(later[i] + length - 1);
      }
      for (std::size_t at = 0; at < length; at += sizeof(Ints)) {
        const auto operands = Products::prepare(load_words(padded + at));
#pragma GCC unroll 4
        for (std::size_t i = 0; i < kTogether; ++i) {
          __builtin_prefetch(later[i] + at);
          Products::add(sums[i], load_words(stored[i] + at), operands);
        }
      }
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kTogether; ++i) {
        if (first + i == rows.size()) return;
        const std::int32_t dot = sum_of(Products::total(sums[i]));
        keys[first + i] = static_cast<float>(query_term + matrix.terms[rows[first + i]] - 2 * dot) * key_unit;
      }
    }
  });
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(set_query);
HWY_EXPORT(scan_tile);
HWY_EXPORT(reach_tile);
HWY_EXPORT(row_keys);

void set_byte_query(ByteQueries& queries, std::size_t lane, const std::uint8_t* codes, std::int32_t term) {
  queries.terms[lane] = term;
  HWY_DYNAMIC_DISPATCH(set_query)(queries, lane, codes);
}

LaneMask scan_byte_tile(const ByteTile& tile, const ByteQueries& queries, LaneMask active, Limits limits,
                        Shortlists& out) {
  return HWY_DYNAMIC_DISPATCH(scan_tile)(tile, queries, active, limits, out);
}

LaneMask lanes_reaching_byte_tile(const ByteTile& tile, const ByteQueries& queries, LaneMask active,
                                  const float* limits) {
  return HWY_DYNAMIC_DISPATCH(reach_tile)(tile, queries, active, limits);
}

void byte_row_keys(const std::uint8_t* query, std::int32_t query_term, float key_unit, const ByteRows& matrix,
                   std::span<const Row> rows, float* keys) {
  HWY_DYNAMIC_DISPATCH(row_keys)(query, query_term, key_unit, matrix, rows, keys);
}

}  // namespace rankcover
#endif
