#include "src/distance/kernels/float_tiles.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/float_tiles.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/norms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

template <Norm kNorm, bool kPeriodic>
struct TileScan {
  const Axes& axes;
  std::size_t lead;
  const FloatTile& tile;
  const float* queries;
  Limits limits;
  Shortlists& out;

  template <std::size_t kQueries, std::size_t kVectors>
  using Keys = std::array<std::array<Floats, kVectors>, kQueries>;

  template <std::size_t kQueries, std::size_t kVectors>
  HWY_INLINE void add_axes(Keys<kQueries, kVectors>& keys, const std::array<std::size_t, kQueries>& lanes,
                           std::size_t first_row, std::size_t begin, std::size_t end) const {
    const std::size_t stride = round_up(tile.size, kVector);
    const float* values = tile.values + begin * stride + first_row;
    for (std::size_t axis = begin; axis < end; ++axis, values += stride) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Floats stored = hn::Load(kF, values + v * kWidth);
#pragma GCC unroll 4
        for (std::size_t q = 0; q < kQueries; ++q) {
          auto difference = stored - hn::Set(kF, queries[lanes[q] * axes.count + axis]);
          if constexpr (kPeriodic) {
            difference = hn::Min(hn::Abs(difference), hn::Set(kF, axes.periods[axis]) - hn::Abs(difference));
          }
          keys[q][v] = add_term<kNorm>(keys[q][v], difference, axes.power);
        }
      }
    }
  }

  template <std::size_t kVectors>
  HWY_INLINE bool any_within(const std::array<Floats, kVectors>& keys, float limit) const {
    Floats least = keys[0];
#pragma GCC unroll 4
    for (std::size_t v = 1; v < kVectors; ++v) least = hn::Min(least, keys[v]);
    return !hn::AllFalse(kF, least <= hn::Set(kF, limit));
  }

  template <std::size_t kVectors>
  HWY_INLINE void append(const std::array<Floats, kVectors>& keys, std::size_t lane,
                         std::size_t first_row) const {
    Appender appender(out, lane);
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      const std::size_t row = first_row + v * kWidth;
      Floats limit = hn::Set(kF, limits.lanes[lane]);
      if (limits.rows != nullptr) limit = hn::Max(limit, hn::Load(kF, limits.rows + row));
      FloatMask keep = keys[v] <= limit;
      if (v + 1 == kVectors) keep = hn::And(keep, hn::FirstN(kF, tile.size - row));
      appender.add(keys[v], tile.rows + row, keep);
    }
  }

  // Some axes of some rows, few enough to stay in the nearest cache while all the lanes pass.
  struct Slab {
    std::size_t first_row;
    std::size_t begin;
    std::size_t end;
    float widest_row_limit;
    float* partial_keys;
  };

  // Returns the lanes that are still within their limits.
  template <std::size_t kQueries, std::size_t kVectors>
  HWY_INLINE LaneMask add_slab(const std::array<std::size_t, kQueries>& lanes, const Slab& slab) const {
    const auto partial = [&](std::size_t q, std::size_t v) {
      return slab.partial_keys + (lanes[q] * kVectors + v) * kWidth;
    };
    Keys<kQueries, kVectors> keys;
#pragma GCC unroll 4
    for (std::size_t q = 0; q < kQueries; ++q) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v)
        keys[q][v] = slab.begin == 0 ? hn::Zero(kF) : hn::Load(kF, partial(q, v));
    }
    add_axes(keys, lanes, slab.first_row, slab.begin, slab.end);
    LaneMask alive = 0;
#pragma GCC unroll 4
    for (std::size_t q = 0; q < kQueries; ++q)
      alive |=
          static_cast<LaneMask>(any_within(keys[q], std::max(limits.lanes[lanes[q]], slab.widest_row_limit)))
          << lanes[q];
    if (slab.end != axes.count) {
#pragma GCC unroll 4
      for (std::size_t q = 0; q < kQueries; ++q) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kVectors; ++v) hn::Store(keys[q][v], kF, partial(q, v));
      }
    } else if (alive != 0) {
#pragma GCC unroll 4
      for (std::size_t q = 0; q < kQueries; ++q) append(keys[q], lanes[q], slab.first_row);
    }
    return alive;
  }

  LaneMask run(LaneMask active) const {
    constexpr std::size_t kSlabAxes = 64;
    const float row_limit =
        limits.rows == nullptr ? 0 : *std::max_element(limits.rows, limits.rows + tile.size);
    LaneMask grown = 0;
    for_each_strip<4>(tile.size, [&]<std::size_t kVectors>(std::size_t first_row) HWY_ATTR {
      HWY_ALIGN std::array<float, kLanes * kVectors * kWidth> partial_keys;
      LaneMask alive = active;
      for (Slab slab{first_row, 0, lead, row_limit, partial_keys.data()};
           slab.begin < axes.count && alive != 0;
           slab.begin = std::exchange(slab.end, std::min(axes.count, slab.end + kSlabAxes))) {
        LaneMask left = std::exchange(alive, 0);
        // Two queries share each load, unless arithmetic is the bottleneck anyway.
        if constexpr (kNorm != Norm::kPowers && !kPeriodic) {
          while ((left & (left - 1)) != 0) {
            const std::size_t first = pop_lane(left);
            alive |= add_slab<2, kVectors>({first, pop_lane(left)}, slab);
          }
        }
        while (left != 0) alive |= add_slab<1, kVectors>({pop_lane(left)}, slab);
      }
      grown |= alive;
    });
    return grown;
  }
};

}  // namespace

LaneMask scan_tile(const Axes& axes, std::size_t lead, const FloatTile& tile, const float* queries,
                   LaneMask active, Limits limits, Shortlists& out) {
  return with_norm(axes, [&]<Norm kNorm, bool kPeriodic>() HWY_ATTR {
    return TileScan<kNorm, kPeriodic>{axes, lead, tile, queries, limits, out}.run(active);
  });
}

void row_keys(const float* query, const float* matrix, std::size_t columns, std::span<const Row> rows,
              float* keys) {
  for (const Row row : rows) {
    const float* stored = matrix + row * columns;
    const auto add = [&](Floats sum, std::size_t at) HWY_ATTR {
      return add_term<Norm::kSquares>(sum, hn::LoadU(kF, stored + at) - hn::LoadU(kF, query + at), 2);
    };
    Floats even = hn::Zero(kF);
    Floats odd = even;
    std::size_t at = 0;
    for (; at + 2 * kWidth <= columns; at += 2 * kWidth) {
      even = add(even, at);
      odd = add(odd, at + kWidth);
    }
    if (at + kWidth <= columns) {
      even = add(even, at);
      at += kWidth;
    }
    float key = sum_of(even + odd);
    for (; at < columns; ++at) key += (stored[at] - query[at]) * (stored[at] - query[at]);
    *keys++ = key;
  }
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(scan_tile);
HWY_EXPORT(row_keys);

LaneMask scan_float_tile(const Axes& axes, std::size_t lead, const FloatTile& tile, const float* queries,
                         LaneMask active, Limits limits, Shortlists& out) {
  return HWY_DYNAMIC_DISPATCH(scan_tile)(axes, lead, tile, queries, active, limits, out);
}

void float_row_keys(const float* query, const float* matrix, std::size_t columns, std::span<const Row> rows,
                    float* keys) {
  HWY_DYNAMIC_DISPATCH(row_keys)(query, matrix, columns, rows, keys);
}

}  // namespace rankcover
#endif
