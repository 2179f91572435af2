#include "src/io/graph_reader.h"

#include "src/core/error.h"

namespace rankcover {

NeighborLists GraphReader::read(std::span<const Id> rows, Id targets) {
  if (rows.empty()) return {};
  if (rows.back() >= info_.rows && !info_.may_have_more_rows)
    throw InputError("{} has {} rows, so it lacks the row with id {}", file_, info_.rows, rows.back());
  NeighborLists lists = read_lists(rows);
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const Neighbor& neighbor : lists[i]) {
      if (neighbor.id < targets) continue;
      throw InputError("{}: the row with id {} has neighbour {}, but the data has only {} rows", file_,
                       rows[i], neighbor.id, targets);
    }
  }
  return lists;
}

}  // namespace rankcover
