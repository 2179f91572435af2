// Writing the next state of an index: each rank its own shards, and then one rank the manifest.
#pragma once

#include "coordinator/job.h"
#include "coordinator/store/placement.h"
#include "coordinator/store/snapshot.h"
#include "coordinator/store/transaction.h"

namespace rankcover {

// All members are collective. It holds the folder's lock from construction on.
class IndexWriter {
 public:
  IndexWriter(Transport& transport, const std::filesystem::path& folder, Transaction::Aim aim,
              JobObserver& observer);

  // Cuts all the rows into the manifest's number of shards, and writes them. `earlier`, if given, has an
  // index for each shard to start from.
  void write_all(Manifest& manifest, SharedTables& tables, OwnedRows rows, const Snapshot* earlier);
  // Writes the shards with these numbers, which are dealt to the ranks. `make` is given a place among this
  // rank's, and is called for one at a time.
  void write_some(Manifest& manifest, const Geometry& geometry, std::span<const std::size_t> numbers,
                  bool same_chart, const std::function<HeldShard(std::size_t)>& make);
  // Returns what this rank did.
  JobSummary commit(const Manifest& manifest);

 private:
  ShardEntry write_shard(const Manifest& manifest, const Geometry& geometry, std::size_t number,
                         HeldShard held, bool same_chart);

  Transport& transport_;
  JobObserver& observer_;
  std::optional<Transaction> transaction_;  // On rank 0.
  std::filesystem::path workplace_;
  std::string token_;
  JobSummary summary_;
};

}  // namespace rankcover
