// The units of batched work: up to 64 queries (lanes) against up to 64 stored rows (a tile).
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cwchar>
#include <limits>
#include <span>
#include <utility>

#include "src/core/buffer.h"
#include "src/core/neighbor.h"

namespace rankcover {

inline constexpr std::size_t kLanes = 64;
inline constexpr std::size_t kTileRows = 64;
// Floats in the widest SIMD vector. Kernels read and write whole vectors, so arrays are padded to it.
inline constexpr std::size_t kVector = 16;
inline constexpr float kNoLimit = std::numeric_limits<float>::infinity();

using LaneMask = std::uint64_t;

template <class T>
struct alignas(64) PerLane : std::array<T, kLanes> {};

[[nodiscard]] constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}
[[nodiscard]] constexpr LaneMask lane_bit(std::size_t lane) { return LaneMask{1} << lane; }
[[nodiscard]] constexpr LaneMask first_lanes(std::size_t count) {
  return count >= kLanes ? ~LaneMask{0} : lane_bit(count) - 1;
}
[[nodiscard]] constexpr std::size_t lane_count(LaneMask lanes) {
  return static_cast<std::size_t>(std::popcount(lanes));
}
// Removes and returns the lowest lane.
constexpr std::size_t pop_lane(LaneMask& lanes) {
  const auto lane = static_cast<std::size_t>(std::countr_zero(lanes));
  lanes &= lanes - 1;
  return lane;
}

// Where a row lies in a tile. Scans keep the tile's order, so the search resumes `from` the last place found.
[[nodiscard]] inline std::size_t place_in(std::span<const Row> tile, Row row, std::size_t from) {
  // The C library's search for a 32-bit value is vectorised.
  static_assert(sizeof(wchar_t) == sizeof(Row));
  const auto* rows = reinterpret_cast<const wchar_t*>(tile.data());
  if (from + 1 < tile.size() && tile[from + 1] == row) return from + 1;
  return static_cast<std::size_t>(std::wmemchr(rows + from, static_cast<wchar_t>(row), tile.size() - from) -
                                  rows);
}

// The largest keys that a scan keeps. With `rows`, a pair is also kept if the tile's row wants it.
struct Limits {
  const float* lanes;
  const float* rows = nullptr;

  [[nodiscard]] float of(std::size_t lane, std::size_t place) const {
    return rows == nullptr ? lanes[lane] : std::max(lanes[lane], rows[place]);
  }
};

// For each lane, the rows that scans have kept, with their keys.
class Shortlists {
 public:
  explicit Shortlists(std::size_t capacity = kTileRows)
      : stride_(round_up(capacity, kVector) + kVector), keys_(kLanes * stride_), rows_(kLanes * stride_) {}

  [[nodiscard]] float* keys(std::size_t lane) { return keys_.data() + lane * stride_; }
  [[nodiscard]] Row* rows(std::size_t lane) { return rows_.data() + lane * stride_; }
  void push_back(std::size_t lane, float key, Row row) {
    keys(lane)[counts[lane]] = key;
    rows(lane)[counts[lane]++] = row;
  }
  // Calls `take(lane, key, place)` for everything that a scan of `tile` left in the lanes, and empties them.
  template <class Take>
  void drain(LaneMask lanes, std::span<const Row> tile, const Take& take) {
    while (lanes != 0) {
      const std::size_t lane = pop_lane(lanes);
      const std::size_t count = std::exchange(counts[lane], 0);
      for (std::size_t i = 0, place = 0; i < count; ++i) {
        place = place_in(tile, rows(lane)[i], place);
        take(lane, keys(lane)[i], place);
      }
    }
  }

  PerLane<std::uint32_t> counts{};

 private:
  std::size_t stride_;
  Buffer<float> keys_;
  Buffer<Row> rows_;
};

}  // namespace rankcover
