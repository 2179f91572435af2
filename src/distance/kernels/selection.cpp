#include "src/distance/kernels/selection.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/selection.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

HWY_INLINE Ints count_if(Ints counts, FloatMask mask) {
  return hn::IfThenElse(hn::RebindMask(kI, mask), counts + hn::Set(kI, 1), counts);
}

// The least of some keys, used as pivots, that `wanted` keys do not exceed. Ranking a few pivots against all
// the keys needs no branch, and overshoots by about the number of keys for each pivot.
template <std::size_t kVectors>
HWY_INLINE float pivot_above(const float* keys, std::size_t count, std::size_t wanted) {
  std::array<Floats, kVectors> pivots;
  std::array<Ints, kVectors> ranks;
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) {
    const std::size_t first = count <= kVectors * kWidth ? v * kWidth : (v + 1) * count / kVectors - kWidth;
    pivots[v] = hn::IfThenElse(hn::FirstN(kF, count - std::min(count, first)), hn::LoadU(kF, keys + first),
                               hn::Set(kF, kNoLimit));
    ranks[v] = hn::Zero(kI);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Floats key = hn::Set(kF, keys[i]);
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) ranks[v] = count_if(ranks[v], key <= pivots[v]);
  }
  Floats least = hn::Set(kF, kNoLimit);
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) {
    const auto too_low = hn::RebindMask(kF, ranks[v] < hn::Set(kI, static_cast<std::int32_t>(wanted)));
    least = hn::IfThenElse(too_low, least, hn::Min(least, pivots[v]));
  }
  return hn::GetLane(hn::MinOfLanes(kF, least));
}

// The same for long lists, by halving a range of values. It stops once few keys too many are left.
HWY_INLINE float bisect_above(float* keys, std::size_t count, std::size_t wanted, float limit) {
  constexpr int kMostRounds = 24;
  hn::StoreU(hn::Set(kF, kNoLimit), kF, keys + count);
  float low = 0;
  float high = limit == kNoLimit ? *std::max_element(keys, keys + count) : limit;
  for (int round = 0; round < kMostRounds && low < high * (1 - 0x1p-12F); ++round) {
    const float middle = low / 2 + std::min(high, KeyScale::kSaturated) / 2;
    Ints counts = hn::Zero(kI);
    Ints more_counts = counts;
    std::size_t first = 0;
    const auto below = [&](std::size_t at)
                           HWY_ATTR { return hn::LoadU(kF, keys + at) <= hn::Set(kF, middle); };
    for (; first + kWidth < count; first += 2 * kWidth) {
      counts = count_if(counts, below(first));
      more_counts = count_if(more_counts, below(first + kWidth));
    }
    if (first < count) counts = count_if(counts, below(first));
    const auto within = static_cast<std::size_t>(sum_of(counts + more_counts));
    (within < wanted ? low : high) = middle;
    if (within - wanted <= wanted / 32) break;
  }
  return high;
}

// An insertion sort of each column's least values, with a column in each SIMD lane.
template <std::size_t kKept>
void least_of_columns(Shortlists& square, std::size_t size, std::size_t wanted, float* out) {
  for (std::size_t column = 0; column < size; column += kWidth) {
    std::array<Floats, kKept> least;
#pragma GCC unroll 16
    for (Floats& kept : least) kept = hn::Set(kF, kNoLimit);
    for (std::size_t row = 0; row < size; ++row) {
      const Floats next = hn::Load(kF, square.keys(row) + column);
#pragma GCC unroll 16
      for (std::size_t i = kKept - 1; i > 0; --i) least[i] = hn::Min(least[i], hn::Max(least[i - 1], next));
      least[0] = hn::Min(least[0], next);
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kKept; ++i) {
      if (i + 1 == wanted) hn::Store(least[i], kF, out + column);
    }
  }
}

HWY_INLINE std::size_t keep_within(float* keys, Row* rows, std::size_t count, float limit) {
  const Floats bound = hn::Set(kF, limit);
  std::size_t kept = 0;
  for (std::size_t first = 0; first < count; first += kWidth) {
    const Floats some = hn::LoadU(kF, keys + first);
    const FloatMask keep = hn::And(some <= bound, hn::FirstN(kF, std::min(kWidth, count - first)));
    store_kept(kR, hn::LoadU(kR, rows + first), keep, rows + kept);
    store_kept(kF, some, keep, keys + kept);
    kept += hn::CountTrue(kF, keep);
  }
  return kept;
}

constexpr std::size_t kMostToRank = 2 * kVector;

HWY_INLINE void sort_by_ranking(float* keys, Row* rows, std::size_t count) {
  HWY_ALIGN std::array<float, kMostToRank> old_keys;
  HWY_ALIGN std::array<Row, kMostToRank> old_rows;
  HWY_ALIGN std::array<std::int32_t, kMostToRank> places;
  for (std::size_t first = 0; first < count; first += kWidth) {
    const Floats own_keys = hn::LoadU(kF, keys + first);
    const auto own_rows = hn::LoadU(kR, rows + first);
    Ints before = hn::Zero(kI);
    for (std::size_t i = 0; i < count; ++i) {
      const Floats key = hn::Set(kF, keys[i]);
      const FloatMask wins_tie = hn::RebindMask(kF, hn::Set(kR, rows[i]) < own_rows);
      before = count_if(before, hn::Or(key < own_keys, hn::And(wins_tie, key == own_keys)));
    }
    hn::Store(own_keys, kF, old_keys.data() + first);
    hn::Store(own_rows, kR, old_rows.data() + first);
    hn::Store(before, kI, places.data() + first);
  }
  for (std::size_t i = 0; i < count; ++i) {
    keys[places[i]] = old_keys[i];
    rows[places[i]] = old_rows[i];
  }
}

}  // namespace

std::size_t cut(float* keys, Row* rows, std::size_t count, std::size_t wanted, const KeyScale& scale,
                float error, float& limit) {
  constexpr std::size_t kFew = std::min<std::size_t>(4, kVector / kWidth);
  float pivot = 0;
  if (count <= kFew * kWidth) {
    pivot = pivot_above<kFew>(keys, count, wanted);
  } else if (count <= kTileRows + kVector) {
    pivot = pivot_above<2 * kFew>(keys, count, wanted);
  } else {
    pivot = bisect_above(keys, count, wanted, limit);
  }
  limit = std::min(limit, scale.widen(pivot, error));
  return keep_within(keys, rows, count, limit);
}

void cut_square(Shortlists& square, std::size_t size, std::size_t wanted, const KeyScale& scale, float error,
                float* limits) {
  if (wanted <= 2) {
    least_of_columns<2>(square, size, wanted, limits);
  } else if (wanted <= 6) {
    least_of_columns<6>(square, size, wanted, limits);
  } else if (wanted <= 11) {
    least_of_columns<11>(square, size, wanted, limits);
  } else {
    least_of_columns<kMostWantedOfSquare>(square, size, wanted, limits);
  }
  for (std::size_t lane = 0; lane < size; ++lane) limits[lane] = scale.widen(limits[lane], error);
  for (std::size_t lane = 0; lane < size; ++lane) {
    square.counts[lane] =
        static_cast<std::uint32_t>(keep_within(square.keys(lane), square.rows(lane), size, limits[lane]));
  }
}

void sort(float* keys, Row* rows, std::size_t count) {
  if (count <= kMostToRank) return sort_by_ranking(keys, rows, count);
  // Keys are never negative, so their bits order as they do.
  thread_local const hwy::Sorter sorter;
  thread_local Buffer<std::uint64_t> storage;
  storage.resize(count);
  std::uint64_t* packed = storage.data();
  for (std::size_t i = 0; i < count; ++i) {
    packed[i] = std::uint64_t{std::bit_cast<std::uint32_t>(keys[i])} << 32 | rows[i];
  }
  sorter(packed, count, hwy::SortAscending());
  for (std::size_t i = 0; i < count; ++i) {
    keys[i] = std::bit_cast<float>(static_cast<std::uint32_t>(packed[i] >> 32));
    rows[i] = static_cast<Row>(packed[i]);
  }
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

namespace {

// Sorts integers made of a distance's high bits and its place, and then each run that those bits leave tied.
void sort_by_high_bits(std::span<Neighbor> neighbors) {
  thread_local const hwy::Sorter sorter;
  thread_local Buffer<std::uint64_t> packed_storage;
  thread_local Buffer<Neighbor> copy_storage;
  packed_storage.resize(neighbors.size());
  copy_storage.resize(neighbors.size());
  const std::span<std::uint64_t> packed = packed_storage;
  Neighbor* copy = copy_storage.data();
  const std::uint64_t places = std::bit_ceil(neighbors.size()) - 1;
  for (std::size_t i = 0; i < neighbors.size(); ++i) {
    copy[i] = neighbors[i];
    // Adding zero makes the two zeros one.
    const auto bits = std::bit_cast<std::uint64_t>(neighbors[i].distance + 0.0);
    packed[i] = ((bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63) & ~places) | i;
  }
  sorter(packed.data(), packed.size(), hwy::SortAscending());
  for (std::size_t i = 0, tied = 0; i < neighbors.size(); ++i) {
    neighbors[i] = copy[packed[i] & places];
    if (i + 1 < neighbors.size() && (packed[i] ^ packed[i + 1]) <= places) continue;
    if (i > tied) std::sort(&neighbors[tied], &neighbors[i] + 1);
    tied = i + 1;
  }
}

}  // namespace

void sort_nearly_sorted(std::span<Neighbor> neighbors) {
  std::size_t moves = 0;
  for (std::size_t next = 1; next < neighbors.size(); ++next) {
    if (moves > 48 + next / 2) return sort_by_high_bits(neighbors);
    const Neighbor moving = neighbors[next];
    std::size_t place = next;
    for (; place > 0 && moving < neighbors[place - 1]; --place, ++moves)
      neighbors[place] = neighbors[place - 1];
    neighbors[place] = moving;
  }
}

HWY_EXPORT(cut);
HWY_EXPORT(cut_square);
HWY_EXPORT(sort);

std::size_t cut_shortlist(float* keys, Row* rows, std::size_t count, std::size_t wanted,
                          const KeyScale& scale, float error, float& limit) {
  return HWY_DYNAMIC_DISPATCH(cut)(keys, rows, count, wanted, scale, error, limit);
}

void cut_square_of_shortlists(Shortlists& square, std::size_t size, std::size_t wanted, const KeyScale& scale,
                              float error, PerLane<float>& limits) {
  HWY_DYNAMIC_DISPATCH(cut_square)(square, size, wanted, scale, error, limits.data());
}

void sort_shortlist(float* keys, Row* rows, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(sort)(keys, rows, count);
}

}  // namespace rankcover
#endif
