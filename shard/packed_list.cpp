#include "shard/packed_list.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace rankcover {
namespace {

// Adding 2^52 leaves the nearest integer in the low bits, with no conversion that could overflow.
std::uint32_t rounded_square(double distance) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(distance * distance + 0x1p52)) & INT32_MAX;
}

double root_of(std::uint32_t square) {
  return std::sqrt(static_cast<double>(static_cast<std::int32_t>(square)));
}

}  // namespace

void Packing::widen_for(std::span<const Neighbor> neighbors) {
  Id id_bits = 0;
  for (const Neighbor& neighbor : neighbors) id_bits |= neighbor.id;
  if (id_bits > UINT32_MAX) long_ids = true;
  if (long_distances) return;
  std::uint64_t lost = 0;
  for (const Neighbor& neighbor : neighbors) {
    lost |= std::bit_cast<std::uint64_t>(root_of(rounded_square(neighbor.distance))) ^
            std::bit_cast<std::uint64_t>(neighbor.distance);
  }
  long_distances = lost != 0;
}

void Packing::pack(std::span<const Neighbor> neighbors, std::uint32_t* words) const {
  auto* next = reinterpret_cast<std::byte*>(words);
  const auto put = [&](const auto& value_of) {
    for (const Neighbor& neighbor : neighbors) {
      const auto value = value_of(neighbor);
      std::memcpy(next, &value, sizeof value);
      next += sizeof value;
    }
  };
  long_distances ? put([](const Neighbor& neighbor) { return neighbor.distance; })
                 : put([](const Neighbor& neighbor) { return rounded_square(neighbor.distance); });
  long_ids ? put([](const Neighbor& neighbor) { return neighbor.id; })
           : put([](const Neighbor& neighbor) { return static_cast<std::uint32_t>(neighbor.id); });
}

void Packing::unpack(const std::uint32_t* words, std::size_t size, std::size_t first,
                     std::span<Neighbor> out) const {
  const std::uint32_t* ids = words + (long_distances ? 2 : 1) * size;
  if (long_distances) {
    for (std::size_t i = 0; i < out.size(); ++i)
      std::memcpy(&out[i].distance, words + 2 * (first + i), sizeof(double));
  } else {
    for (std::size_t i = 0; i < out.size(); ++i) out[i].distance = root_of(words[first + i]);
  }
  if (long_ids) {
    for (std::size_t i = 0; i < out.size(); ++i) std::memcpy(&out[i].id, ids + 2 * (first + i), sizeof(Id));
  } else {
    for (std::size_t i = 0; i < out.size(); ++i) out[i].id = ids[first + i];
  }
}

}  // namespace rankcover
