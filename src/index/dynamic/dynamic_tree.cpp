#include "src/index/dynamic/dynamic_tree.h"

namespace rankcover {
namespace {

constexpr double kUsualFanout = 32;

}  // namespace

std::size_t leaf_capacity(const Spec& spec) {
  return static_cast<std::size_t>(spec.number("leaf").value_or(kTileRows));
}

DynamicTree::DynamicTree(const Spec& spec, std::size_t width, double least_share)
    : width_(width),
      leaf_(leaf_capacity(spec)),
      fanout_(static_cast<std::size_t>(spec.number("fanout").value_or(kUsualFanout))),
      least_share_(least_share),
      root_(make_node(0, 0)),
      leaf_entries_(width) {}

DynamicTree::NodeId DynamicTree::make_node(std::uint32_t level, std::uint32_t tag) {
  const auto room = static_cast<std::uint32_t>(level == 0 ? leaf_ : fanout_);
  nodes_.push_back({Entries(level == 0 ? 0 : width_), kNoNode, level, room, tag});
  return static_cast<NodeId>(nodes_.size() - 1);
}

// Nodes of one entry would let the height grow with every split.
std::size_t DynamicTree::least_fill(NodeId node) const {
  if (least_share_ == 0) return 1;
  return std::max<std::size_t>(2,
                               static_cast<std::size_t>(least_share_ * static_cast<double>(capacity(node))));
}

const Entries& DynamicTree::entries_of(NodeId node) {
  if (nodes_[node].level != 0) return nodes_[node].entries;
  leaf_entries_.clear();
  for (const Row row : nodes_[node].entries.ids()) leaf_entries_.push_back(row, region_of_row(row));
  return leaf_entries_;
}

void DynamicTree::fill(std::size_t rows) {
  for (Row row = 0; row < rows; ++row) insert(row);
}

void DynamicTree::insert(Row row) {
  reinserted_levels_ = 0;
  sink(root_, 0, row, region_of_row(row));
}

void DynamicTree::sink(NodeId from, std::uint32_t level, std::uint32_t id, const Region& region) {
  NodeId node = from;
  while (nodes_[node].level > level) node = route(node, id, region);
  nodes_[node].entries.push_back(id, region);
  if (level != 0) nodes_[id].parent = node;
  for (; node != kNoNode && nodes_[node].entries.size() > nodes_[node].room; node = nodes_[node].parent)
    relieve(node);
}

DynamicTree::NodeId DynamicTree::add_child(NodeId parent, std::size_t place, std::uint32_t level,
                                           std::uint32_t tag, const Region& region) {
  const NodeId child = make_node(level, tag);
  nodes_[child].parent = parent;
  nodes_[parent].entries.insert(place, child, region);
  return child;
}

void DynamicTree::adopt(NodeId node, Entries entries) {
  nodes_[node].room = static_cast<std::uint32_t>(round_up(entries.size(), capacity(node)));
  if (nodes_[node].level != 0) {
    for (const NodeId child : entries.ids()) nodes_[child].parent = node;
  }
  nodes_[node].entries = std::move(entries);
}

void DynamicTree::refresh(NodeId node) {
  const Region region = enclose(node);
  Entries& siblings = nodes_[nodes_[node].parent].entries;
  siblings.set_region(siblings.place_of(node), region);
}

void DynamicTree::split(NodeId node, const Division& division) {
  if (node == root_) {
    root_ = make_node(nodes_[node].level + 1, nodes_[node].tag);
    nodes_[root_].entries.push_back(node, {});
    nodes_[node].parent = root_;
  }
  const NodeId parent = nodes_[node].parent;
  const NodeId sibling =
      add_child(parent, nodes_[parent].entries.place_of(node) + 1, nodes_[node].level, division.tags[1]);
  nodes_[node].tag = division.tags[0];
  const std::span<const std::uint32_t> order = division.order;
  const std::size_t room = nodes_[node].level == 0 ? leaf_ + 1 : 0;
  adopt(sibling, nodes_[node].entries.gather(order.subspan(division.cut), room));
  adopt(node, nodes_[node].entries.gather(order.first(division.cut), room));
  refresh(node);
  refresh(sibling);
}

Entries DynamicTree::deepen(NodeId leaf) {
  nodes_[leaf].level = 1;
  nodes_[leaf].room = ~std::uint32_t{0};
  return std::exchange(nodes_[leaf].entries, Entries(width_));
}

bool DynamicTree::may_reinsert(NodeId node) {
  const std::uint64_t level = std::uint64_t{1} << nodes_[node].level;
  return node != root_ && (std::exchange(reinserted_levels_, reinserted_levels_ | level) & level) == 0;
}

void DynamicTree::reinsert(NodeId node, std::span<const float> remoteness) {
  const Places order = places_by(remoteness.data(), remoteness.size());
  const std::size_t staying = order.size() - 3 * order.size() / 10;
  const Entries leaving = nodes_[node].entries.gather(std::span(order).subspan(staying), 0);
  adopt(node, nodes_[node].entries.gather(std::span(order).first(staying), order.size()));
  for (NodeId shrunk = node; shrunk != root_; shrunk = nodes_[shrunk].parent) refresh(shrunk);
  const std::uint32_t level = nodes_[node].level;
  for (std::size_t place = 0; place < leaving.size(); ++place) {
    const std::uint32_t id = leaving.ids()[place];
    sink(root_, level, id, level == 0 ? region_of_row(id) : leaving.region(place));
  }
}

struct DynamicTree::Mending {
  const EarlierIndex& earlier;
  const Outline::Node* next_node;
  const Row* next_row;
  Outline dissolved{};
};

// Returns kNoNode for a subtree that dissolves.
DynamicTree::NodeId DynamicTree::restore(Mending& mending) {
  const bool is_root = nodes_.empty();
  const Outline::Node saved = *mending.next_node++;
  const NodeId node = make_node(saved.children == 0 ? 0 : 1, saved.tag);
  Entries entries(saved.children == 0 ? 0 : width_);
  for (std::size_t i = 0; i < saved.rows; ++i) {
    const Row row = mending.earlier.new_rows[*mending.next_row++];
    if (row != EarlierIndex::kRemoved) entries.push_back(row, {});
  }
  for (std::size_t i = 0; i < saved.children; ++i) {
    const NodeId child = restore(mending);
    if (child == kNoNode) continue;
    nodes_[node].level = nodes_[child].level + 1;
    entries.push_back(child, enclose(child));
  }
  if (entries.size() == 0) return kNoNode;
  adopt(node, std::move(entries));
  nodes_[node].tag = revise_tag(node, mending.earlier);
  if (is_root || nodes_[node].entries.size() >= least_fill(node)) return node;
  trace(node, mending.dissolved);
  return kNoNode;
}

void DynamicTree::mend(const EarlierIndex& earlier) {
  const Outline saved(earlier.state);
  Mending mending{earlier, saved.nodes.data(), saved.rows.data()};
  nodes_.clear();
  root_ = restore(mending);
  if (root_ == kNoNode) root_ = make_node(0, 0);
  while (nodes_[root_].level != 0 && nodes_[root_].entries.size() == 1)
    root_ = nodes_[root_].entries.ids()[0];
  nodes_[root_].parent = kNoNode;
  for (const Row row : mending.dissolved.rows) insert(row);
  for (const Row row : earlier.added) insert(row);
}

void DynamicTree::trace(NodeId node, Outline& outline) const {
  const Node& here = nodes_[node];
  const std::span<const std::uint32_t> ids = here.entries.ids();
  const auto count = static_cast<std::uint32_t>(ids.size());
  if (here.level == 0) {
    outline.nodes.push_back({.children = 0, .rows = count, .tag = here.tag});
    outline.rows.insert(outline.rows.end(), ids.begin(), ids.end());
    return;
  }
  outline.nodes.push_back({.children = count, .rows = 0, .tag = here.tag});
  for (const NodeId child : ids) trace(child, outline);
}

Outline DynamicTree::outline() const {
  Outline outline;
  trace(root_, outline);
  return outline;
}

}  // namespace rankcover
