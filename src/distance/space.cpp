#include "src/distance/space.h"

namespace rankcover {

void TileLayout::add(std::span<const Row> rows) {
  for (std::size_t first = 0; first < rows.size(); first += kTileRows) {
    const auto some = rows.subspan(first, std::min(kTileRows, rows.size() - first));
    const std::size_t start = slots_.size();
    tiles_.push_back({start, some.size()});
    slots_.resize(start + round_up(some.size(), kVector));
    std::fill(std::copy(some.begin(), some.end(), slots_.data() + start), slots_.data() + slots_.size(),
              some.back());
  }
}

}  // namespace rankcover
