// Random numbers from a counter, so that any piece of work can have a stream of its own.
#pragma once

#include <cmath>
#include <numbers>

#include "src/core/sampling.h"

namespace rankcover {

class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t stream) : counter_(scramble(scramble(seed) + stream)) {}

  std::uint64_t bits() { return scramble(counter_++); }
  std::uint64_t below(std::uint64_t bound) { return bits() % bound; }
  // In (0, 1].
  double uniform() { return static_cast<double>(1 + (bits() >> 11)) * 0x1p-53; }
  // By Box and Muller's transform.
  double gaussian() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::uint64_t counter_;
};

}  // namespace rankcover
