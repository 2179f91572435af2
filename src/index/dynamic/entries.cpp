#include "src/index/dynamic/entries.h"

#include "src/distance/kernels/selection.h"

namespace rankcover {

Places places_by(const float* keys, std::size_t count) {
  // The sort takes no negative keys, and reads whole vectors.
  const float least = *std::min_element(keys, keys + count);
  std::vector<float> raised(count + 2 * kVector);
  for (std::size_t place = 0; place < count; ++place) raised[place] = std::abs(keys[place] - least);
  Places places(raised.size());
  std::iota(places.begin(), places.end(), 0);
  sort_shortlist(raised.data(), places.data(), count);
  places.resize(count);
  return places;
}

// Such keys' bits order as they do, and a minimum of integers needs no branch.
std::size_t place_of_least(std::span<const float> keys) {
  std::uint64_t least = ~std::uint64_t{0};
  for (std::size_t place = 0; place < keys.size(); ++place)
    least = std::min(least, std::uint64_t{std::bit_cast<std::uint32_t>(keys[place])} << 32 | place);
  return static_cast<std::uint32_t>(least);
}

void Entries::reserve(std::size_t count) {
  ids_.reserve(count);
  if (count <= stride_) return;
  const std::size_t stride = round_up(count, kVector);
  std::vector<float> values(width_ * stride);
  for (std::size_t i = 0; i < width_; ++i) std::copy_n(column(i), size(), &values[i * stride]);
  values_ = std::move(values);
  stride_ = static_cast<std::uint32_t>(stride);
}

void Entries::insert(std::size_t place, std::uint32_t id, const Region& region) {
  push_back(id, region);
  const auto move_last = [&](auto* values) {
    const auto last = values[size() - 1];
    std::copy_backward(values + place, values + size() - 1, values + size());
    values[place] = last;
  };
  move_last(ids_.data());
  for (std::size_t i = 0; i < width_; ++i) move_last(column(i));
}

Entries Entries::gather(std::span<const std::uint32_t> places, std::size_t room) const {
  Entries some(width_);
  some.reserve(std::max(room, places.size()));
  for (const std::uint32_t place : places) some.push_back(ids_[place], region(place));
  return some;
}

}  // namespace rankcover
