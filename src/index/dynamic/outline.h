// Which rows a tree keeps together, without its regions. It is what is saved, and what is frozen.
#pragma once

#include "src/distance/space.h"
#include "src/index/blueprint.h"

namespace rankcover {

struct Outline {
  struct Node {
    std::uint32_t children;
    std::uint32_t rows;  // Only a leaf has any.
    std::uint32_t tag;   // Means what its kind of tree says.
  };

  Outline() = default;
  explicit Outline(const IndexState& state);
  [[nodiscard]] IndexState state() const;

  std::vector<Node> nodes;  // In preorder.
  Buffer<Row> rows;         // Leaf after leaf.
};

// An outline in the form that a region tree takes: no leaf above a tile, and no node too wide or with only
// one child.
struct FlatTree {
  std::vector<std::uint32_t> children;
  std::vector<std::uint32_t> tags;
  TileLayout leaves;
};

[[nodiscard]] FlatTree flatten(const Outline& outline);
// Makes every node binary. Siblings ascend by tag, and part at the highest bit in which their tags differ.
// Those that have at most `shared_rows` between them share a leaf.
[[nodiscard]] FlatTree flatten_to_binary(const Outline& outline, std::size_t shared_rows);

}  // namespace rankcover
