// The navigating nets of Krauthgamer and Lee.
//
// The net of scale i holds the members whose top is at least i. They are at least 2^i apart, and every member
// of the next finer net is nearer than that to one of them. At each of its scales a member lists all of the
// next finer net within kReach times 2^i, and insertion finds its way by those lists.
#pragma once

#include "src/index/cover/cover_tree.h"
#include "src/index/row_lengths.h"

namespace rankcover {

class NavigatingNet {
 public:
  static constexpr float kReach = 4;

  struct Link {
    std::uint32_t member;
    float length;
  };
  struct List {
    int scale;
    std::uint32_t children = 0;  // The links to the members that hang from this one come first.
    std::vector<Link> links{};
  };
  struct Member {
    Row row;
    int top;
    std::uint32_t parent;       // The nearest member of the net above its top, when it came.
    std::vector<List> lists{};  // Only those that hold another member.

    [[nodiscard]] const List& list(int scale) const;
  };

  explicit NavigatingNet(const Space& space) : lengths_(space) {}

  // Returns false for a row that cannot be told from a member.
  bool insert(Row row);

  [[nodiscard]] std::span<const Member> members() const { return members_; }
  [[nodiscard]] std::size_t links() const { return links_; }
  // Each member under its parent, which is how a search meets it only once.
  [[nodiscard]] CoverTree as_tree() const;

 private:
  // Measures the links from a row, and keeps those within the radius.
  void keep_within(float radius, Row row, std::vector<Link>& links);
  // Those within the radius of a row, among a member that is `near` it and that member's list.
  [[nodiscard]] std::vector<Link> listed_within(float radius, Row row, Link near, int scale);
  void add_link(std::uint32_t from, int scale, Link link);

  RowLengths lengths_;
  std::vector<Member> members_;
  std::size_t links_ = 0;
  std::vector<Row> rows_;
  std::vector<float> measured_;
};

}  // namespace rankcover
