// What one rank owns: some rows, their ids in the whole data set, and a local index.
#pragma once

#include <functional>
#include <string>

#include "shard/answers.h"
#include "shard/twins.h"
#include "src/index/spare_index.h"

namespace rankcover {

// Rows with their ids in the whole data set, which ascend.
struct OwnedRows {
  Points points;
  Buffer<Id> ids;

  // The rows whose ids are in [begin, end), as a pair of row numbers.
  [[nodiscard]] std::pair<Row, Row> rows_between(Id begin, Id end) const;
  [[nodiscard]] OwnedRows gather(std::span<const Row> rows) const;
  // Drops all but these rows, which ascend. Rows of one width need no second copy for it.
  void keep(std::span<const Row> rows);
  void append(const OwnedRows& other);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(points, ids);
  }
};

// What all the shards of a job have in common. It outlives them.
struct Setting {
  const Metric& metric;
  const Chart& chart;
  const Frame* frame;
  const Projection* projection;
  Goal goal;
};

// What is kept of a shard's index between jobs.
struct SavedIndex {
  IndexChoice choice;  // With no name if there was nothing to index.
  IndexState state;
  Buffer<Id> point_ids;  // For each of the index's points, the id of its first row.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(choice, state, point_ids);
  }
};

// A shard stores identical rows as one point. Queries and their answers go by point; neighbours go by id.
class Shard {
 public:
  Shard(OwnedRows rows, const Setting& setting, const Blueprint& index);
  // Brings a saved index up to date with the rows, unless most of them are new to it. See EarlierIndex.
  Shard(OwnedRows rows, const Setting& setting, Blueprint index, SavedIndex saved, bool same_chart);
  Shard(const Shard&) = delete;
  Shard& operator=(const Shard&) = delete;
  ~Shard() = default;

  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] const Points& points() const { return rows_.points; }
  [[nodiscard]] std::span<const Id> ids() const { return rows_.ids; }
  [[nodiscard]] std::pair<Row, Row> rows_between(Id begin, Id end) const {
    return rows_.rows_between(begin, end);
  }
  [[nodiscard]] Row point_of(Row row) const { return twins_.point_of(row); }
  // The points, in groups that lie close together.
  [[nodiscard]] const TileLayout& groups() const;
  // Both empty for an empty shard.
  [[nodiscard]] const std::string& index_name() const { return chosen_.name; }
  [[nodiscard]] std::string space_name() const { return chosen_.space ? chosen_.space->describe() : ""; }
  [[nodiscard]] double cycles_per_query() const { return chosen_.cycles_per_query; }
  [[nodiscard]] const Work& work() const { return work_; }
  void count(const Work& work) { work_ += work; }

  // Copies, from which the shard can be made again.
  [[nodiscard]] OwnedRows copy_rows() const;
  [[nodiscard]] SavedIndex save() const;

  // Later searches are for this goal.
  void aim(Goal goal) { setting_.goal = goal; }
  // Replaces the index.
  void reindex(const Blueprint& index);
  // Frees the index. Nothing is found afterwards.
  void drop_index();
  [[nodiscard]] const ChosenIndex& chosen() const { return chosen_; }
  // From the index's points to ids.
  void identify(NeighborLists& lists) const;

  // Where at most kLanes of the points lie in the setting's chart, laid out as in a Packet.
  void locate(std::span<const Row> points, Role role, float* lead, float* errors) const;
  // The summary by which others prune this shard: a low and a high end on each of the chart's axes.
  [[nodiscard]] std::vector<float> bounding_box() const;

  // Marks the points of the rows whose ids are in [begin, end). Empty if that is all of them.
  [[nodiscard]] std::vector<std::uint8_t> points_between(Id begin, Id end) const;
  // Finds, among this shard's rows, the neighbours of the points that `wanted` marks, or of all if it is
  // empty.
  [[nodiscard]] Answers search_own(std::span<const std::uint8_t> wanted,
                                   const std::function<void(double)>& report);
  // The same, but threads pass each packet's points and lists on, and nothing is kept.
  void stream_own(std::span<const std::uint8_t> wanted, const std::function<void(double)>& report,
                  const std::function<void(std::span<const Row>, const NeighborLists&)>& take);
  // The same for queries from elsewhere, leaving out whatever is past a query's bound.
  [[nodiscard]] NeighborLists search(const Points& queries, std::span<const Neighbor> bounds);
  // The same for queries in no useful order.
  [[nodiscard]] NeighborLists search_scattered(const Points& queries, std::span<const Neighbor> bounds);

  // Whether nothing can be pruned here, so that meet() is the quicker way to serve another shard's rows.
  [[nodiscard]] bool can_meet() const { return chosen_.pairs_once && !twins_.collapsed(); }
  // Like search(), from the groups that start at `first_group`, and those groups' own answers gain the
  // queries.
  [[nodiscard]] NeighborLists meet(const OwnedRows& queries, std::span<const Neighbor> bounds,
                                   std::size_t first_group, Answers& own);

 private:
  [[nodiscard]] EarlierIndex match(SavedIndex saved) const;
  template <class Search>
  NeighborLists answer(const ChosenIndex& chosen, std::span<const Neighbor> bounds, const Search& search);
  [[nodiscard]] IndexInputs inputs() const;

  Setting setting_;
  OwnedRows rows_;
  Twins twins_;
  ChosenIndex chosen_;
  SpareIndex spare_;
  Work work_;
};

}  // namespace rankcover
