// An index that stays in memory, for a program that queries and changes it.
#pragma once

#include "coordinator/store/shard_set.h"

namespace rankcover {

// All members but the accessors are collective. One that fails leaves the rows as they were.
//
// Changes are only noted. The next query brings the shards up to date with all of them at once.
class LiveIndex {
 public:
  LiveIndex(Transport& transport, LoadedData data, const SearchRequest& search);
  // Opens a saved index. `metric` has the program's own distance, if there is one.
  LiveIndex(Transport& transport, const std::filesystem::path& folder, const MetricOptions& metric);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] std::uint64_t rows() const { return rows_; }

  // Gives `take` the lists of this rank's queries, in order and in batches. Of `asked`, only the goal and the
  // accuracy count.
  JobSummary answer(LoadedData queries, const SearchRequest& asked,
                    const std::function<void(const NeighborLists&)>& take);
  // Returns the id of this rank's first row.
  Id add(LoadedData data);
  // Any rank may name any row.
  void remove(std::vector<Id> ids);
  void save(const std::filesystem::path& folder);

 private:
  void open(Holdings held, bool may_approximate);
  // To the kept form, under a schema that may be wider than the present one.
  [[nodiscard]] Schema admit(LoadedData& data) const;
  [[nodiscard]] Holdings holdings_without_removed() const;
  [[nodiscard]] OwnedRows added_rows() const;
  // Returns false if the shards must instead be cut anew.
  [[nodiscard]] bool join_shards(Holdings& held, OwnedRows& added) const;
  void catch_up();
  void aim(const SearchRequest& asked);
  [[nodiscard]] double neighbors_each(const Points& queries);

  Transport& transport_;
  Schema schema_;
  std::uint64_t rows_ = 0;
  std::uint64_t planned_rows_ = 0;
  Id next_id_ = 0;
  std::unique_ptr<ShardSet> shards_;
  std::optional<SearchRequest> aimed_;

  bool changed_ = false;
  OwnedRows added_;
  std::vector<Id> removed_;  // Ascending, and the same on all ranks.
};

}  // namespace rankcover
