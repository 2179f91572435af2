// A rank's share of what is to be searched, in memory but not yet indexed: from a saved index or a data file.
#pragma once

#include "coordinator/store/snapshot.h"

namespace rankcover {

struct Holdings {
  Schema schema;
  SharedTables tables;
  std::uint64_t rows = 0;  // Of all ranks.
  Id next_id = 0;
  std::string description;

  // Either whole shards and the plan's sample, or one heap of rows that are still to be cut into shards.
  bool in_shards = false;
  std::vector<HeldShard> shards;
  OwnedRows sample;
  std::vector<Id> zero_ids;  // Rows without direction that are no longer among the shards' rows.
  // Whether the principal axes and the saved choices still suit the rows.
  bool same_chart = false;
  // Whether the shards are to serve many jobs. Rows that they could not give back are then set aside, in any
  // order: those without direction, or all if a weight of 0 wipes out a column.
  bool lasting = false;
  OwnedRows aside;

  // The request has the schema's metric, but perhaps other weights.
  void search_for(const SearchRequest& search);
  // Gives the rows a wider number type, if they need it to be compared with rows that are read as `kind`.
  void make_room_for(Kind kind);
  // Makes one heap of a lasting index's rows, and forgets what was settled for them.
  void heap_up();
};

// Both are collective.

// Ranks take whole shards if that is about even, and otherwise even shares of the rows.
[[nodiscard]] Holdings hold_index(Transport& transport, Snapshot& snapshot);
[[nodiscard]] Holdings hold_data(Transport& transport, const InputRequest& input,
                                 const SearchRequest& search);

}  // namespace rankcover
