#include "src/index/dynamic/curves.h"

namespace rankcover {
namespace {

constexpr std::size_t kStepBits = 32;

// All ones if the bit is set, and else zero.
constexpr std::uint32_t spread_bit(std::uint32_t value, std::size_t bit) { return 0 - (value >> bit & 1); }

}  // namespace

CellBlock z_order_keys(const CellBlock& steps, std::size_t axes) {
  CellBlock keys{};
  for (std::size_t digit = 0; digit < kStepBits * axes; ++digit) {
    PerLane<std::uint32_t>& words = keys[digit / kStepBits];
    const PerLane<std::uint32_t>& values = steps[digit % axes];
    const std::size_t bit = kStepBits - 1 - digit / axes;
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      words[lane] = words[lane] << 1 | (values[lane] >> bit & 1);
  }
  return keys;
}

// Skilling's method. From the coarsest level down, the finer bits are mirrored or change axes so that each
// cell is seen as the curve enters it. The interleaved bits are then the Gray code of the position.
CellBlock hilbert_keys(const CellBlock& cells, std::size_t axes) {
  CellBlock steps = cells;
  for (std::size_t bit = kStepBits - 1; bit > 0; --bit) {
    const std::uint32_t finer = (1U << bit) - 1;
    for (std::uint32_t& first : steps[0]) first ^= finer & spread_bit(first, bit);
    for (std::size_t axis = 1; axis < axes; ++axis) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::uint32_t mirrored = finer & spread_bit(steps[axis][lane], bit);
        const std::uint32_t swapped = (steps[0][lane] ^ steps[axis][lane]) & finer & ~mirrored;
        steps[0][lane] ^= mirrored | swapped;
        steps[axis][lane] ^= swapped;
      }
    }
  }
  CellBlock keys = z_order_keys(steps, axes);
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    std::uint32_t parity = 0;
    for (std::size_t word = 0; word < axes; ++word) {
      std::uint32_t& key = keys[word][lane];
      for (std::size_t shift = 1; shift < kStepBits; shift *= 2) key ^= key >> shift;
      key ^= parity;
      parity = spread_bit(key, 0);
    }
  }
  return keys;
}

}  // namespace rankcover
