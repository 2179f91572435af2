// The reader of every binary result: they differ only in where their arrays lie.
#pragma once

#include "src/io/graph_reader.h"
#include "src/io/input/stored_array.h"

namespace rankcover {

struct GraphArrays {
  StoredArray ids;
  std::optional<StoredArray> distances{};
  std::optional<StoredArray>
      bounds{};                 // Where each list starts, and the last ends, unless all have length k.
  bool lengths_inline = false;  // In `ids`, each list follows its length.
};

// `info` gives the format, and unless there are bounds or the ids have two axes, the rows and k.
[[nodiscard]] std::unique_ptr<GraphReader> open_array_graph(const std::filesystem::path& path, GraphInfo info,
                                                            GraphArrays arrays);

}  // namespace rankcover
