#include "src/index/convoy.h"

#include <algorithm>
#include <bitset>
#include <numeric>

#include "src/core/parallel.h"

namespace rankcover {
namespace {

constexpr std::size_t kBlockTiles = 16;
constexpr std::size_t kOwnBlocks = 4;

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

std::vector<std::size_t> ConvoyRoute::nearest_first(std::span<const Traveller> some) const {
  Place sum{};
  for (const Traveller& traveller : some) {
    const Packet& packet = traveller.collector->packet();
    add_lead(packet.lead.data(), packet.rows().size(), sum);
  }
  std::vector<std::pair<float, std::size_t>> keyed;
  for (std::size_t block = 0; block < centres_.size(); ++block) {
    float squared = 0;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const float gap = centres_[block][axis] - sum[axis] / static_cast<float>(some.size());
      squared += gap * gap;
    }
    keyed.emplace_back(std::isnan(squared) ? kNoLimit : squared, block);
  }
  std::ranges::sort(keyed);
  std::vector<std::size_t> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), &std::pair<float, std::size_t>::second);
  return order;
}

void ConvoyRoute::visit(const Traveller& traveller, std::size_t block) const {
  index_.search_tiles(*traveller.collector, traveller.home, block * kBlockTiles,
                      std::min(index_.groups().size(), (block + 1) * kBlockTiles));
}

void ConvoyRoute::search(std::span<const Traveller> convoy) const {
  // Packets from outside lie further apart, so each finds its limits in its own nearest blocks first.
  std::vector<std::bitset<kPackets>> visited(centres_.size());
  for (std::size_t place = 0; place < convoy.size(); ++place) {
    const auto& [collector, home] = convoy[place];
    if (home) {
      collector->scan(*index_.tiles(), *home, collector->packet().lanes());
      continue;
    }
    std::vector<std::size_t> own = nearest_first(convoy.subspan(place, 1));
    own.resize(std::min(own.size(), kOwnBlocks));
    for (const std::size_t block : own) {
      visit(convoy[place], block);
      visited[block].set(place);
    }
  }
  for (const std::size_t block : nearest_first(convoy)) {
    for (std::size_t place = 0; place < convoy.size(); ++place) {
      if (!visited[block][place]) visit(convoy[place], block);
    }
  }
}

}  // namespace rankcover
