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
  static constexpr std::size_t kSlabAxes = 64;
  static constexpr bool kPlain = kNorm != Norm::kPowers && !kPeriodic;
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
    for (std::size_t place = begin; place < end; ++place, values += stride) {
      const std::size_t axis = tile.axes[place];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Floats stored = in_register(hn::Load(kF, values + v * kWidth));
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

  // What the axes in which all the rows agree add to each of a lane's keys.
  HWY_INLINE Floats shared_key(std::size_t lane) const {
    const float* query = queries + lane * axes.count + lead;
    Floats key = hn::Zero(kF);
    for (std::size_t at = 0; at < axes.count - lead; at += kWidth) {
      const Floats shared = hn::Load(kF, tile.shared + at);
      key =
          add_term<kNorm>(key, hn::IfThenZeroElse(hn::IsNaN(shared), shared - hn::LoadU(kF, query + at)), 1);
    }
    return kNorm == Norm::kMax ? hn::MaxOfLanes(kF, key) : hn::SumOfLanes(kF, key);
  }

  template <std::size_t kVectors>
  HWY_INLINE bool any_within(const std::array<Floats, kVectors>& keys, std::size_t lane,
                             std::size_t first_row) const {
    Floats least = keys[0];
#pragma GCC unroll 4
    for (std::size_t v = 1; v < kVectors; ++v) least = hn::Min(least, keys[v]);
    FloatMask within = least <= hn::Set(kF, limits.lanes[lane]);
    if (limits.rows != nullptr) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v)
        within = hn::Or(within, keys[v] <= hn::Load(kF, limits.rows + first_row + v * kWidth));
    }
    return !hn::AllFalse(kF, within);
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

    bool last;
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
      if (kPlain && tile.shared != nullptr && slab.begin == lead) {
        const Floats shared = shared_key(lanes[q]);
#pragma GCC unroll 4
        for (Floats& key : keys[q]) key = kNorm == Norm::kMax ? hn::Max(key, shared) : key + shared;
      }
    }
    add_axes(keys, lanes, slab.first_row, slab.begin, slab.end);
    LaneMask alive = 0;
#pragma GCC unroll 4
    for (std::size_t q = 0; q < kQueries; ++q)
      alive |= static_cast<LaneMask>(any_within(keys[q], lanes[q], slab.first_row)) << lanes[q];
    if (!slab.last) {
#pragma GCC unroll 4
      for (std::size_t q = 0; q < kQueries; ++q) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kVectors; ++v) hn::Store(keys[q][v], kF, partial(q, v));
      }
    } else if (alive != 0) {
#pragma GCC unroll 4
      for (std::size_t q = 0; q < kQueries; ++q) {
        if (kQueries <= 2 || (alive & lane_bit(lanes[q])) != 0) append(keys[q], lanes[q], slab.first_row);
      }
    }
    return alive;
  }

  template <std::size_t kQueries, std::size_t kVectors>
  HWY_INLINE LaneMask add_slab_in_groups(LaneMask& left, const Slab& slab) const {
    LaneMask alive = 0;
    const float* upcoming = tile.values + slab.end * round_up(tile.size, kVector);
    for (std::size_t groups = lane_count(left) / kQueries; groups > 0; --groups) {
      std::array<std::size_t, kQueries> lanes;
#pragma GCC unroll 4
      for (std::size_t& lane : lanes) lane = pop_lane(left);
      if constexpr (kQueries == 4) {
        // What follows the slab in memory is the next slab or tile. A packet's groups fetch it between them.
        for (std::size_t at = 0; at < kSlabAxes; at += kVector) {
          for (const std::size_t lane : lanes) {
            __builtin_prefetch(upcoming, 0, 2);
            __builtin_prefetch(queries + (lane + kQueries) * axes.count + slab.begin + at);
            upcoming += kVector;
          }
        }
      }
      alive |= add_slab<kQueries, kVectors>(lanes, slab);
    }
    return alive;
  }

  LaneMask run(LaneMask active) const {
    LaneMask grown = 0;
    for_each_strip<4>(tile.size, [&]<std::size_t kVectors>(std::size_t first_row) HWY_ATTR {
      HWY_ALIGN std::array<float, kLanes * kVectors * kWidth> partial_keys;
      LaneMask alive = active;
      for (Slab slab{first_row, 0, lead, lead == axes.count, partial_keys.data()};;) {
        LaneMask left = std::exchange(alive, 0);
        // Several queries share each load, unless arithmetic is the bottleneck anyway.
        if constexpr (kPlain && kWidth == 16) {
          if (slab.end - slab.begin > kVector) alive |= add_slab_in_groups<4, kVectors>(left, slab);
        }
        if constexpr (kPlain) alive |= add_slab_in_groups<2, kVectors>(left, slab);
        alive |= add_slab_in_groups<1, kVectors>(left, slab);
        if (slab.last || alive == 0) break;
        slab.begin = std::exchange(slab.end, std::min(tile.axes.size(), slab.end + kSlabAxes));

        slab.last = slab.end == tile.axes.size();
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
