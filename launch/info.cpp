#include "launch/info.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "coordinator/collectives.h"
#include "src/io/graph_info.h"

namespace rankcover {
namespace {

using Json = nlohmann::ordered_json;

Json describe_graph(const GraphInfo& graph) {
  Json facts{{"content", "graph"}, {"format", graph.format}, {"rows", graph.rows}};
  if (graph.k) facts["k"] = *graph.k;
  facts["edges"] = graph.edges;
  return facts;
}

Json describe_data(Transport& transport, const InfoCommand& command) {
  const LoadedData data = load_data(transport, command.input, {.strings = command.strings});
  const Points& points = data.rows.points;
  Json facts{{"content", "data"}, {"format", data.description}, {"rows", data.total_rows}};
  if (points.kind() != Kind::kText) facts["columns"] = points.columns();
  facts["type"] = name_of(points.kind());
  return facts;
}

}  // namespace

void run(const Context& context, const InfoCommand& command) {
  const bool speaks = context.transport.rank() == 0;
  Json facts;
  agree(context.transport, [&] {
    if (const auto graph = speaks ? inspect_graph(command.input.files.front()) : std::nullopt)
      facts = describe_graph(*graph);
  });
  if (broadcast(context.transport, facts.is_null())) facts = describe_data(context.transport, command);
  if (!speaks) return;
  if (command.json) return fmt::print("{}\n", facts.dump(2, ' ', false, Json::error_handler_t::replace));
  for (const auto& [key, value] : facts.items()) {
    fmt::print("{:<9}{}\n", key + ":", value.is_string() ? value.get<std::string>() : value.dump());
  }
}

}  // namespace rankcover
