#include "coordinator/store/id_list.h"

#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {

std::vector<ListedId> read_id_list(const std::filesystem::path& path) {
  Source source(path == "-" ? "/dev/stdin" : path);
  begin_text(source);
  std::vector<ListedId> ids;
  std::uint64_t number = 0;
  scan_lines(source, 1, [&](std::string_view line) {
    ++number;
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) return true;
    const std::optional<std::uint64_t> id = parse_count(line);
    if (!id) throw LineFault(shown(line) + " is not an id; give one whole number a line");
    ids.push_back({*id, number});
    return true;
  });
  std::ranges::stable_sort(ids, {}, &ListedId::id);
  const auto same_id = [](const ListedId& a, const ListedId& b) { return a.id == b.id; };
  ids.erase(std::unique(ids.begin(), ids.end(), same_id), ids.end());
  return ids;
}

}  // namespace rankcover
