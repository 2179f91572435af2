// The rank cover tree of Houle and Nett: nested random levels, in which each row hangs from its nearest one
// in the level above. A search only ranks, so it needs nothing of the metric.
#pragma once

#include "src/index/approximate/approximate_index.h"

namespace rankcover {

class RankCoverTree final : public ApproximateIndex {
 public:
  RankCoverTree(const Space& space, const Blueprint& blueprint);

  // Level 0 holds every row. The top level hangs from a root that is no row.
  [[nodiscard]] std::size_t height() const { return levels_.size(); }
  [[nodiscard]] std::span<const Row> level(std::size_t level) const { return levels_[level].rows; }
  // A row of `level + 1`, which is not above the top.
  [[nodiscard]] Row parent(Row row, std::size_t level) const {
    return tops_[row] > level ? row : parents_[row];
  }

  [[nodiscard]] const Tiles* tiles() const override { return levels_.front().families->tiles.get(); }
  [[nodiscard]] IndexState state() const override;
  [[nodiscard]] Work construction_work() const override { return construction_; }

  // The effort is the coverage.
  [[nodiscard]] bool exhausted_by(Goal goal) const override;
  [[nodiscard]] double visits_each(Goal goal) const override { return static_cast<double>(quota(1, goal)); }
  [[nodiscard]] NearLists::Repeats repeats() const override { return NearLists::Repeats::kNever; }
  Work propose(const QuerySet& queries, Goal goal, NearLists& lists) const override {
    return descend(queries, goal, 0, lists);
  }

 private:
  struct Level {
    Buffer<Row> rows;                       // Family after family, in the order of their parents.
    Buffer<Row> places;                     // By row, for those of this level. Empty for level 0.
    std::optional<PackedBuckets> families;  // One for each place in the level above.
  };

  void draw_levels(const Blueprint& blueprint);
  void find_parents(std::size_t level, double coverage);
  void spread_among_twins(std::size_t level, std::span<const Row> rows);
  void freeze(std::size_t level);

  // How many rows a search keeps at a level above the last.
  [[nodiscard]] std::size_t quota(std::size_t level, Goal goal) const;
  // Offers the lists the rows of `last_level` that the search reaches.
  Work descend(const QuerySet& queries, Goal goal, std::size_t last_level, NearLists& lists) const;

  const Space& space_;
  double rate_ = 0;            // A row joins the next level with probability 1 / rate.
  Buffer<std::uint8_t> tops_;  // Each row's highest level.
  Buffer<Row> parents_;        // Its parent there.
  std::vector<Level> levels_;
  Work construction_;
};

}  // namespace rankcover
