// What the text results share: one line of source, target and value for each edge.
#pragma once

#include <functional>

#include "src/io/graph_reader.h"
#include "src/io/graph_writer.h"
#include "src/io/input/source.h"

namespace rankcover {

struct EdgeDialect {
  char separator;
  Id first_id = 0;
  bool undirected = false;  // A line stands for both directions, and its value is a weight.
};

void encode_edge_lines(const GraphBatch& batch, const EdgeDialect& dialect, Bytes& out);

// Appends a name as the format spells it.
using SpellName = std::function<void(std::string_view name, std::string& out)>;
void encode_named_edge_lines(const GraphBatch& batch, char separator, const SpellName& spell, Bytes& out);

// What stands above the edges.
struct EdgeHeader {
  std::uint64_t next_line = 1;
  bool has_values = true;
  std::optional<std::uint64_t> rows{};
  std::optional<std::uint64_t> edges{};
};
using TakeEdgeHeader = std::function<EdgeHeader(Source& source)>;

// The lines may come in any order.
[[nodiscard]] std::unique_ptr<GraphReader> open_edge_lines(const std::filesystem::path& path,
                                                           const char* format, const EdgeDialect& dialect,
                                                           TakeEdgeHeader take_header);

}  // namespace rankcover
