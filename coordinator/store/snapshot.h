// One state of a saved index, as all ranks see it, and reading its rows.
#pragma once

#include "coordinator/store/manifest.h"

namespace rankcover {

// Some rows in the kept form, with the index that was saved for them, if any.
struct HeldShard {
  OwnedRows rows;
  SavedIndex index{};
};

class Snapshot {
 public:
  // Collective. Only the manifest is read. `custom` is for an index on a program's own distance.
  Snapshot(Transport& transport, std::filesystem::path folder, CustomMetricMaker custom = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  [[nodiscard]] ShardReader shard(std::size_t number) const {
    return {folder_, manifest_.shards[number].file};
  }
  // `spare` more rows will fit without moving the rest.
  [[nodiscard]] HeldShard read_shard(std::size_t number, std::size_t spare = 0) const;

  // The rest are collective.

  [[nodiscard]] SharedTables read_tables() const;
  // Every shard's sample, on every rank.
  [[nodiscard]] std::vector<OwnedRows> read_samples() const;
  // Reads every byte of every file.
  void verify() const;

  // Runs collective reading without a lock. If it fails because a writer has since replaced the index and
  // deleted its files, it runs again on the new state.
  void read_consistently(const std::function<void()>& read);

 private:
  // Returns whether the manifest has changed.
  bool refresh();

  Transport& transport_;
  std::filesystem::path folder_;
  CustomMetricMaker custom_;
  std::string text_;
  Manifest manifest_;
};

}  // namespace rankcover
