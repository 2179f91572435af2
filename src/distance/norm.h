// How coordinate differences add up to a key, and how far a key can be trusted.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "src/distance/lanes.h"

namespace rankcover {

enum class Norm : std::uint8_t { kSquares, kSum, kMax, kPowers };

// A key is a length raised to the norm's power, computed in float32. A length is a distance in a space's own
// units, where the triangle inequality holds. A key's root is within the factor `gain` and the query's own
// absolute `error` of the true length.
struct KeyScale {
  // Larger keys may have overflowed on the way, so they bound nothing from above.
  static constexpr float kSaturated = 0x1p96F;

  Norm norm = Norm::kSum;
  float power = 1;
  float gain = 1 + 0x1p-19F;

  [[nodiscard]] float root(float key) const {
    if (key >= kSaturated) return kNoLimit;
    if (norm == Norm::kSquares) return std::sqrt(key);
    return norm == Norm::kPowers ? std::pow(key, 1 / power) : key;
  }
  [[nodiscard]] float key(float length) const {
    if (norm == Norm::kSquares) return length * length;
    return norm == Norm::kPowers ? std::pow(length, power) : length;
  }
  // No row within `length` has a larger key.
  [[nodiscard]] float limit(float length, float error) const {
    const float largest = key((length + error) * gain);
    return largest < kSaturated ? largest : kNoLimit;
  }
  // No row as near as one that has `key` has a larger key.
  [[nodiscard]] float widen(float key, float error) const { return limit((root(key) + error) * gain, error); }
};

// What a kernel needs to compare float coordinates.
struct Axes {
  std::size_t count = 0;
  Norm norm = Norm::kSquares;
  float power = 2;
  std::vector<float> periods;  // Empty, or one for each axis, infinite where it is open.
};

}  // namespace rankcover
