// The one readable file of a saved index. It names all the others and holds their checksums, so replacing it
// replaces the index.
#pragma once

#include "coordinator/store/schema.h"

namespace rankcover {

inline constexpr std::uint64_t kIndexFormatVersion = 1;
inline constexpr std::string_view kManifestName = "manifest.json";

struct ShardEntry {
  FileSeal file;
  std::uint64_t rows = 0;
  Id first_id = 0;
  Id last_id = 0;
  std::string index;  // Both empty if the shard has nothing to index.
  std::string kernels;
  // Under `dot`: the length of its longest row, and that of the whole index when this shard was last indexed.
  double longest = 0;
  double scale = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(file, rows, first_id, last_id, index, kernels, longest, scale);
  }
};

struct Manifest {
  Schema schema;
  Id next_id = 0;
  std::uint64_t planned_rows = 0;  // How many there were when the shards were last cut.
  std::optional<FileSeal> shared;
  std::vector<ShardEntry> shards;

  [[nodiscard]] std::uint64_t rows() const;
  [[nodiscard]] std::vector<FileSeal> files() const;
};

[[nodiscard]] std::string manifest_text(const Manifest& manifest);
// Refuses a text that is cut short, altered or of a newer format. `folder` is for messages.
[[nodiscard]] Manifest parse_manifest(const std::string& text, const std::filesystem::path& folder);
// Refuses a folder that has none.
[[nodiscard]] std::string read_manifest_text(const std::filesystem::path& folder);
// Whether a text starts as a manifest of any version does.
[[nodiscard]] bool looks_like_manifest(std::string_view text);

// The names of the other files. A writer's token keeps its files apart from all earlier ones.
[[nodiscard]] std::string shard_file_name(std::size_t shard, const std::string& token);
[[nodiscard]] std::string shared_file_name(const std::string& token);
[[nodiscard]] bool is_index_file_name(const std::string& name);

}  // namespace rankcover
