// Searching for several packets together, where one packet alone would pull most of the index through the
// cache.
#pragma once

#include <vector>

#include "src/index/index.h"

namespace rankcover {

// A started collector and the group that its queries come from.
struct Traveller {
  Collector* collector;
  std::optional<std::size_t> home;
};

// The index's tiles in blocks that fit the cache. A convoy visits them nearest first, and all its packets
// finish with one block before any starts on the next.
class ConvoyRoute {
 public:
  static constexpr std::size_t kPackets = 8;

  // The space has a chart, and the index has tiles.
  ConvoyRoute(const Space& space, const Index& index);

  void search(std::span<const Traveller> convoy) const;

 private:
  using Place = std::array<float, Chart::kMostAxes>;

  void add_lead(const float* lead, std::size_t count, Place& sum) const;
  [[nodiscard]] std::vector<std::size_t> nearest_first(std::span<const Traveller> some) const;
  void visit(const Traveller& traveller, std::size_t block) const;

  const Index& index_;
  std::size_t axes_;
  std::vector<Place> centres_;
};

}  // namespace rankcover
