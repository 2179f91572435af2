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

std::string why_absent(Id id, Id next_id) {
  return id < next_id ? "it was removed earlier" : fmt::format("its ids are below {}", next_id);
}

void drop_rows(OwnedRows& rows, std::span<const Id> removed) {
  if (removed.empty()) return;
  Buffer<Row> kept;
  auto next = removed.begin();
  for (Row row = 0; row < rows.ids.size(); ++row) {
    const Id id = rows.ids[row];
    if (row != 0 && id < rows.ids[row - 1]) next = std::ranges::lower_bound(removed, id);
    while (next != removed.end() && *next < id) ++next;
    if (next == removed.end() || *next != id) kept.push_back(row);
  }
  rows.keep(kept);
}

}  // namespace rankcover
