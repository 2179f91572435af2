// Text files that the ranks write together, and that appear whole or not at all.
#pragma once

#include <map>

#include "coordinator/analysis/id_blocks.h"
#include "coordinator/job.h"
#include "src/io/output/hidden_file.h"

namespace rankcover {

// All members are collective.
class TextOutputs {
 public:
  // Empty paths are ignored, and "-" is standard output. Refuses a path that is an input's or another's.
  TextOutputs(Transport& transport, const std::vector<std::filesystem::path>& paths,
              std::vector<std::filesystem::path> inputs, JobObserver& observer);

  // Adds each rank's text, in rank order.
  void append(const std::filesystem::path& path, const std::string& text);
  // Adds a header and a line for every id: the id, and what `spell(value, line)` adds for its value, or for
  // T{} if no rank has one.
  template <class T, class Spell>
  void append_rows(const std::filesystem::path& path, std::string_view header, std::uint64_t rows,
                   std::span<const Id> ids, std::span<const T> values, const Spell& spell) {
    const IdBlocks blocks(transport_, rows);
    std::string text(transport_.rank() == 0 ? header : "");
    Id id = blocks.begin();
    for (const T& value : blocks.arrange(ids, values)) {
      text += std::to_string(id++);
      spell(value, text);
      text += '\n';
    }
    append(path, text);
  }
  void commit();

 private:
  struct File {
    std::unique_ptr<HiddenFile> hidden;
    std::uint64_t size = 0;
  };

  Transport& transport_;
  std::map<std::filesystem::path, File> files_;
};

// A tab for a .tsv, and otherwise a comma.
[[nodiscard]] char separator_for(const std::filesystem::path& path);
// Appends the shortest text that reads back as the number.
void spell_number(double value, std::string& out);

}  // namespace rankcover
