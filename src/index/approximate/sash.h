// The spatial approximation sample hierarchy of Houle and Sakuma: disjoint random levels, each twice the size
// of the one above, in which a row hangs from a few near rows of that one. A search only ranks, so it needs
// nothing of the metric.
#pragma once

#include "src/index/approximate/approximate_index.h"

namespace rankcover {

class Sash final : public ApproximateIndex {
 public:
  static constexpr std::size_t kChildrenPerParent = 4;

  Sash(const Space& space, const Blueprint& blueprint);

  // Level 0 is the root, and the last holds half the rows.
  [[nodiscard]] std::size_t height() const { return starts_.size() - 1; }
  [[nodiscard]] std::span<const Row> level(std::size_t level) const {
    return std::span(order_).subspan(starts_[level], starts_[level + 1] - starts_[level]);
  }
  [[nodiscard]] std::span<const Row> children(Row row) const {
    return places_[row] < children_.size() ? children_[places_[row]] : std::span<const Row>();
  }

  [[nodiscard]] const Tiles* tiles() const override { return tiles_.get(); }
  [[nodiscard]] IndexState state() const override;
  [[nodiscard]] Work construction_work() const override { return construction_; }

  // The effort multiplies every level's quota.
  [[nodiscard]] bool exhausted_by(Goal goal) const override;
  [[nodiscard]] double visits_each(Goal /*goal*/) const override { return 0; }
  [[nodiscard]] NearLists::Repeats repeats() const override { return NearLists::Repeats::kNever; }
  Work propose(const QuerySet& queries, Goal goal, NearLists& lists) const override;

 private:
  struct Link {
    float key;
    Row row;

    auto operator<=>(const Link&) const = default;
  };
  using Families = std::vector<std::vector<Row>>;  // By the parent's place in its level.

  [[nodiscard]] std::size_t most_children() const { return kChildrenPerParent * most_parents_; }
  // How many rows a search keeps at each level.
  [[nodiscard]] std::vector<std::size_t> quotas(Goal goal) const;
  // Goes down as many levels as there are quotas, and returns what the last keeps, nearest first. Each level
  // is offered to `lists`, if given.
  std::span<const Link> descend(const QuerySet& queries, std::size_t query,
                                std::span<const std::size_t> quotas, NearLists* lists, Work& work) const;

  // For each row, the `count` nearest in the level above `level` that a search of some width finds.
  [[nodiscard]] std::vector<std::vector<Link>> find_parents(std::span<const Row> rows, std::size_t level,
                                                            std::size_t width, std::size_t count);
  void gather_near_rows(std::size_t level);
  [[nodiscard]] Families admit_applicants(std::size_t level, std::size_t width);
  void adopt_orphans(std::size_t level, Families& families);
  [[nodiscard]] Buffer<Row> depth_first_order() const;

  const Space& space_;
  std::size_t most_parents_;
  Buffer<Row> order_;                // Level after level.
  Buffer<Row> places_;               // Each row's place in that order.
  std::vector<std::size_t> starts_;  // Of the levels.
  RowLists children_;                // By place.
  std::unique_ptr<Tiles> tiles_;
  Work construction_;
};

}  // namespace rankcover
