#include "src/index/region_tree.h"

namespace rankcover {

TreeShape::TreeShape(std::span<const std::uint32_t> children) : nodes_(children.size()) {
  std::uint32_t tiles = 0;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node] = {.children = children[node], .end = 0, .first_tile = tiles, .end_tile = 0};
    tiles += children[node] == 0 ? 1 : 0;
  }
  for (std::size_t node = nodes_.size(); node-- > 0;) {
    auto end = static_cast<std::uint32_t>(node + 1);
    for (std::size_t child = 0; child < children[node]; ++child) end = nodes_[end].end;
    nodes_[node].end = end;
    nodes_[node].end_tile = end < nodes_.size() ? nodes_[end].first_tile : tiles;
  }
}

}  // namespace rankcover
