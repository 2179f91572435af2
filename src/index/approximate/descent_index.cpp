// NN-descent's rounds span the ranks, so the coordinator runs them. A shard needs only a scan, for exact
// answers.
#include "src/index/index_entry.h"
#include "src/index/scan.h"

namespace rankcover {
namespace {

// Lists and links, at the widths that hard data needs.
double descent_bytes(const IndexLoad& load) {
  return 2000 + 16 * static_cast<double>(load.k) + (load.row_bytes + static_cast<double>(load.columns)) / 4;
}

}  // namespace

IndexEntry descent_index() {
  return {.name = "descent",
          .build = build_scan,
          .bytes_per_row = descent_bytes,
          .parameters = {{"rounds", 1, 100, true}},
          .effort = "rounds",
          .graph_only = true};
}

}  // namespace rankcover
