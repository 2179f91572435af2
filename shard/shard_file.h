// The files of a saved index. Each section is one cereal archive.
//
// A shard's sections are a sample of its rows; the ids and the values of each block of rows; and its index.
#pragma once

#include "shard/sections.h"
#include "shard/shard.h"
#include "src/distance/principal_axes.h"
#include "src/distance/tfidf.h"

namespace rankcover {

// The rows are written first, so that they can then be handed over to be indexed.
class ShardWriter {
 public:
  ShardWriter(const std::filesystem::path& path, const OwnedRows& sample, const OwnedRows& rows);

  [[nodiscard]] FileSeal finish(const SavedIndex& index);

 private:
  SectionWriter file_;
};

class ShardReader {
 public:
  ShardReader(const std::filesystem::path& folder, const FileSeal& seal);

  // Blocks are about a megabyte each.
  [[nodiscard]] std::size_t blocks() const { return (file_.size() - 2) / 2; }
  [[nodiscard]] OwnedRows sample() const;
  [[nodiscard]] Buffer<Id> ids() const;
  // Appends the blocks in [first, end), leaving room for `spare` more rows.
  void read_rows(std::size_t first, std::size_t end, OwnedRows& rows, std::size_t spare = 0) const;
  [[nodiscard]] SavedIndex index() const;

 private:
  SectionReader file_;
};

// What the shards have in common and is too long for a manifest.
struct SharedTables {
  PrincipalAxes axes;
  ColumnCounts tfidf_counts;  // As they were at the build, like the number of rows.
  std::uint64_t tfidf_rows = 0;

  [[nodiscard]] bool empty() const { return axes.count == 0 && tfidf_rows == 0; }
  template <class Archive>
  void serialize(Archive& archive) {
    archive(axes, tfidf_counts, tfidf_rows);
  }
};

[[nodiscard]] FileSeal write_shared_tables(const std::filesystem::path& path, const SharedTables& tables);
[[nodiscard]] SharedTables read_shared_tables(const std::filesystem::path& folder, const FileSeal& seal);

}  // namespace rankcover
