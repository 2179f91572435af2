// The region quadtree, after Finkel and Bentley. A full cell divides into 2^m equal cells, of which only
// those with rows exist.
#include "src/index/dynamic/coordinates.h"
#include "src/index/dynamic/dynamic_entry.h"

namespace rankcover {
namespace {

// A node's tag says which of its parent's cells it is, with a bit for each axis.
class Quadtree final : public DynamicTree {
 public:
  Quadtree(const Space& space, const Blueprint& blueprint)
      : DynamicTree(blueprint.spec, 1, 0), coordinates_(space) {}

 private:
  // A region is the tag again, where a search of the children finds it quickly.
  NodeId route(NodeId node, Row row, const Region& /*region*/) override {
    std::uint32_t cell = 0;
    for (std::size_t axis = 0; axis < coordinates_.axes(); ++axis)
      cell = cell << 1 | (coordinates_.step(row, axis) >> halving_bits_[node] & 1);
    const Entries& children = at(node).entries;
    if (children.size() >> coordinates_.axes() != 0) return children.ids()[cell];
    const float* cells = children.column(0);
    const auto wanted = static_cast<float>(cell);
    const auto place =
        static_cast<std::size_t>(std::lower_bound(cells, cells + children.size(), wanted) - cells);
    if (place < children.size() && cells[place] == wanted) return children.ids()[place];
    halving_bits_.push_back(static_cast<std::uint8_t>(halving_bits_[node] - 1));
    return add_child(node, place, 0, cell, {wanted});
  }

  void relieve(NodeId leaf) override {
    const std::span<const Row> rows = at(leaf).entries.ids();
    const auto lies_apart = [&](Row row) {
      for (std::size_t axis = 0; axis < coordinates_.axes(); ++axis) {
        if (coordinates_.step(row, axis) != coordinates_.step(rows.front(), axis)) return true;
      }
      return false;
    };
    if (std::ranges::none_of(rows, lies_apart)) return overflow(leaf);
    const Entries held = deepen(leaf);
    for (const Row row : held.ids()) sink(leaf, 0, row, {});
  }

  Coordinates coordinates_;
  std::vector<std::uint8_t> halving_bits_{31};  // By node: the bit of a step that says which half it is in.
};

// In many dimensions most cells hold one row, so neighbouring cells share a tile.
std::unique_ptr<Index> freeze_quadtree(const Space& space, const Spec& spec, const Outline& outline) {
  return freeze_binary(space, flatten_to_binary(outline, leaf_capacity(spec)), outline.state(), nullptr);
}

}  // namespace

IndexEntry quadtree_index() {
  IndexEntry entry = dynamic_entry<Quadtree>("quad", Update::kRegrow, freeze_quadtree);
  entry.parameters = {kLeafParameter};
  // In many dimensions nearly every row has a cell to itself.
  entry.bytes_per_row = [](const IndexLoad& load) {
    return grown_bytes(load) + (load.columns > 4 ? 160 : 16);
  };
  return entry;
}

}  // namespace rankcover
