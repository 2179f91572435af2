#include "src/index/dynamic/outline.h"

namespace rankcover {
namespace {

class Flattener {
 public:
  Flattener(const Outline& outline, std::size_t widest, std::size_t shared_rows)
      : outline_(outline),
        widest_(widest),
        shared_rows_(shared_rows),
        ends_(outline.nodes.size()),
        first_rows_(outline.nodes.size() + 1) {
    for (std::size_t node = 0; node < ends_.size(); ++node)
      first_rows_[node + 1] = first_rows_[node] + outline.nodes[node].rows;
    for (std::size_t node = ends_.size(); node-- > 0;) {
      ends_[node] = static_cast<std::uint32_t>(node + 1);
      for (std::size_t child = 0; child < outline.nodes[node].children; ++child)
        ends_[node] = ends_[ends_[node]];
    }
    flat.leaves.reserve(outline.rows.size() + outline.rows.size() / 4);
    emit_node(0);
  }

  FlatTree flat;

 private:
  void add(std::size_t children, std::uint32_t tag) {
    flat.children.push_back(static_cast<std::uint32_t>(children));
    flat.tags.push_back(tag);
  }

  [[nodiscard]] std::span<const Row> rows_of(std::span<const std::uint32_t> siblings) const {
    const Row* rows = outline_.rows.data();
    return {rows + first_rows_[siblings.front()], rows + first_rows_[ends_[siblings.back()]]};
  }

  void emit_node(std::uint32_t node) {
    const std::uint32_t tag = outline_.nodes[node].tag;
    std::vector<std::uint32_t> children;
    for (std::uint32_t child = node + 1; child < ends_[node]; child = ends_[child]) children.push_back(child);
    children.empty() ? emit_rows(rows_of({&node, 1}), tag) : emit_siblings(children, tag);
  }

  void emit_rows(std::span<const Row> rows, std::uint32_t tag) {
    add(rows.size() <= kTileRows ? 0 : 2, tag);
    if (rows.size() <= kTileRows) return flat.leaves.add(rows);
    const std::size_t half = round_up(rows.size() / 2, kTileRows);
    emit_rows(rows.first(half), tag);
    emit_rows(rows.subspan(half), tag);
  }

  void emit_siblings(std::span<const std::uint32_t> siblings, std::uint32_t tag) {
    if (siblings.size() == 1) return emit_node(siblings.front());
    if (rows_of(siblings).size() <= shared_rows_) return emit_rows(rows_of(siblings), tag);
    if (siblings.size() <= widest_) {
      add(siblings.size(), tag);
      for (const std::uint32_t sibling : siblings) emit_node(sibling);
      return;
    }
    const std::size_t cut = widest_ == 2 ? highest_change(siblings) : siblings.size() / 2;
    add(2, tag);
    emit_siblings(siblings.first(cut), tag);
    emit_siblings(siblings.subspan(cut), tag);
  }

  [[nodiscard]] std::size_t highest_change(std::span<const std::uint32_t> siblings) const {
    const auto tag = [&](std::uint32_t node) { return outline_.nodes[node].tag; };
    const std::uint32_t bit = std::bit_floor(tag(siblings.front()) ^ tag(siblings.back()));
    const auto first_high =
        std::ranges::partition_point(siblings, [&](std::uint32_t node) { return (tag(node) & bit) == 0; });
    return static_cast<std::size_t>(first_high - siblings.begin());
  }

  const Outline& outline_;
  std::size_t widest_;
  std::size_t shared_rows_;
  std::vector<std::uint32_t> ends_;  // Of the subtrees.
  std::vector<std::uint32_t> first_rows_;
};

}  // namespace

Outline::Outline(const IndexState& state) {
  const std::span<const Node> saved_nodes = state.get<Node>("nodes");
  const std::span<const Row> saved_rows = state.get<Row>("rows");
  nodes.assign(saved_nodes.begin(), saved_nodes.end());
  rows.assign(saved_rows.begin(), saved_rows.end());
}

IndexState Outline::state() const {
  IndexState state;
  state.put("nodes", nodes);
  state.put("rows", rows);
  return state;
}

FlatTree flatten(const Outline& outline) { return Flattener(outline, kTileRows, 0).flat; }

FlatTree flatten_to_binary(const Outline& outline, std::size_t shared_rows) {
  return Flattener(outline, 2, shared_rows).flat;
}

}  // namespace rankcover
