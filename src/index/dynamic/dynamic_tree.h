// The one tree that grows by insertion. A kind of tree says where an entry goes and what becomes of a node
// that overflows, in terms of the few moves here.
//
// Its regions only steer insertion. Searches run on a frozen copy, whose regions are measured afresh, so no
// rule here can make an answer wrong.
#pragma once

#include "src/index/dynamic/entries.h"
#include "src/index/dynamic/outline.h"

namespace rankcover {

// The most rows in a leaf, from the `leaf` parameter.
[[nodiscard]] std::size_t leaf_capacity(const Spec& spec);

class DynamicTree {
 public:
  virtual ~DynamicTree() = default;

  // Inserts all of a space's rows.
  virtual void fill(std::size_t rows);
  // Takes over an earlier tree. Nodes that removals leave underfull dissolve, and their rows are inserted
  // again, along with the new ones.
  void mend(const EarlierIndex& earlier);
  [[nodiscard]] virtual Outline outline() const;

 protected:
  using NodeId = std::uint32_t;
  static constexpr NodeId kNoNode = ~NodeId{0};

  struct Node {
    Entries entries;  // A leaf keeps only the rows' numbers.
    NodeId parent;
    std::uint32_t level;  // 0 for a leaf.
    std::uint32_t room;   // With more entries it overflows.
    std::uint32_t tag;
  };

  // The entries before the cut stay, and the rest go to a new sibling.
  struct Division {
    Places order;
    std::size_t cut = 0;
    std::array<std::uint32_t, 2> tags{};
  };

  // Regions have `width` floats. A split leaves each side `least_share` of a full node or more.
  DynamicTree(const Spec& spec, std::size_t width, double least_share);

  // The child of an inner node that is to take an entry, with its region widened for that.
  virtual NodeId route(NodeId node, std::uint32_t id, const Region& region) = 0;
  // Leaves an overflowing node within its room.
  virtual void relieve(NodeId node) = 0;
  [[nodiscard]] virtual Region region_of_row(Row /*row*/) const { return {}; }
  [[nodiscard]] virtual Region enclose(NodeId /*node*/) { return {}; }
  // A saved node's tag, now that the rows have other numbers and the node has its entries.
  [[nodiscard]] virtual std::uint32_t revise_tag(NodeId node, const EarlierIndex& /*earlier*/) const {
    return nodes_[node].tag;
  }

  [[nodiscard]] Node& at(NodeId node) { return nodes_[node]; }
  [[nodiscard]] const Node& at(NodeId node) const { return nodes_[node]; }
  [[nodiscard]] NodeId root() const { return root_; }
  [[nodiscard]] std::size_t capacity(NodeId node) const { return nodes_[node].level == 0 ? leaf_ : fanout_; }
  [[nodiscard]] std::size_t least_fill(NodeId node) const;
  // With their regions, also for a leaf. Valid until the next call or change.
  [[nodiscard]] const Entries& entries_of(NodeId node);

  void insert(Row row);
  // Sends an entry down from a node to a level, and relieves the nodes that overflow.
  void sink(NodeId from, std::uint32_t level, std::uint32_t id, const Region& region);
  NodeId add_child(NodeId parent, std::size_t place, std::uint32_t level, std::uint32_t tag,
                   const Region& region = {});
  // The parent may overflow by it. A root gets a parent.
  void split(NodeId node, const Division& division);
  // Turns a leaf into an inner node that never overflows, and returns the rows that it held.
  [[nodiscard]] Entries deepen(NodeId leaf);
  // For a leaf whose rows no rule can part.
  void overflow(NodeId leaf) { nodes_[leaf].room *= 2; }

  // True once for each level during one insertion, and never for the root.
  [[nodiscard]] bool may_reinsert(NodeId node);
  // Takes out the 30% of a node's entries that are most remote, and inserts them again, nearest first.
  void reinsert(NodeId node, std::span<const float> remoteness);

 private:
  struct Mending;

  NodeId make_node(std::uint32_t level, std::uint32_t tag);
  void adopt(NodeId node, Entries entries);
  void refresh(NodeId node);
  NodeId restore(Mending& mending);
  void trace(NodeId node, Outline& outline) const;

  std::size_t width_;
  std::size_t leaf_;
  std::size_t fanout_;
  double least_share_;
  std::vector<Node> nodes_;
  NodeId root_;
  std::uint64_t reinserted_levels_ = 0;
  Entries leaf_entries_;
};

}  // namespace rankcover
