#include "src/index/convoy.h"

#include <algorithm>
#include <numeric>

#include "src/core/parallel.h"

namespace rankcover {
namespace {

constexpr std::size_t kBlockTiles = 16;

}  // namespace

ConvoyRoute::ConvoyRoute(const Space& space, const Index& index)
    : index_(index),
      axes_(space.chart()->axes().count),
      centres_((index.groups().size() + kBlockTiles - 1) / kBlockTiles) {
  parallel_for(centres_.size(), [&](std::size_t block) {
    std::array<float, Chart::kMostAxes * kLanes> lead;
    std::vector<Row> rows;
    for (std::size_t tile = block * kBlockTiles;
         tile < std::min(index.groups().size(), (block + 1) * kBlockTiles); ++tile) {
      rows.insert(rows.end(), {index.groups()[tile].front(), index.groups()[tile].back()});
    }
    space.locate(rows, lead.data(), kLanes, nullptr);
    add_lead(lead.data(), rows.size(), centres_[block]);
  });
}

void ConvoyRoute::add_lead(const float* lead, std::size_t count, Place& sum) const {
  for (std::size_t axis = 0; axis < axes_; ++axis, lead += kLanes)
    sum[axis] += std::reduce(lead, lead + count) / static_cast<float>(count);
}

void ConvoyRoute::search(std::span<const Traveller> convoy) const {
  Place sum{};
  for (const auto& [collector, home] : convoy) {
    const Packet& packet = collector->packet();
    add_lead(packet.lead.data(), packet.rows().size(), sum);
    if (home) collector->scan(*index_.tiles(), *home, packet.lanes());
  }
  std::vector<std::pair<float, std::size_t>> order;
  for (std::size_t block = 0; block < centres_.size(); ++block) {
    float squared = 0;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const float gap = centres_[block][axis] - sum[axis] / static_cast<float>(convoy.size());
      squared += gap * gap;
    }
    order.emplace_back(std::isnan(squared) ? kNoLimit : squared, block);
  }
  std::ranges::sort(order);
  for (const auto& [squared, block] : order) {
    const std::size_t end = std::min(index_.groups().size(), (block + 1) * kBlockTiles);
    for (const auto& [collector, home] : convoy)
      index_.search_tiles(*collector, home, block * kBlockTiles, end);
  }
}

}  // namespace rankcover
