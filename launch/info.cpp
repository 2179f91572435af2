#include "launch/info.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "coordinator/collectives.h"
#include "coordinator/store/shard_names.h"
#include "coordinator/store/snapshot.h"
#include "src/index/registry.h"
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

// Every byte is checked, so this also tells whether the index is sound.
Json describe_index(Transport& transport, const std::filesystem::path& folder) {
  Snapshot snapshot(transport, folder);
  snapshot.read_consistently([&] { snapshot.verify(); });
  const Manifest& manifest = snapshot.manifest();
  const SearchRequest& search = manifest.schema.search;
  Json facts{{"content", "index"}, {"version", kIndexFormatVersion}, {"rows", manifest.rows()}};
  if (manifest.schema.kind != Kind::kText) facts["columns"] = manifest.schema.columns;
  facts["type"] = name_of(manifest.schema.kind);
  facts["next_id"] = manifest.next_id;
  facts["metric"] = search.metric.spec.text();
  if (!search.metric.weights.empty()) facts["weights"] = search.metric.weights;
  if (!search.metric.box.empty()) facts["box"] = search.metric.box;
  if (search.metric.packed) facts["packed"] = true;
  if (search.tfidf) facts["tfidf"] = true;
  facts["index"] = search.index.text();
  std::string chosen;
  for (const ShardEntry& shard : manifest.shards) add_name(chosen, shard.index);
  if (search.index.name() == kAutoIndex) facts["chosen"] = chosen;
  if (search.recall) facts["recall"] = *search.recall;
  facts["seed"] = search.seed;
  for (const ShardEntry& shard : manifest.shards) facts["shards"].push_back(shard.rows);
  std::uint64_t bytes = 0;
  for (const FileSeal& file : manifest.files()) bytes += file.bytes;
  facts["bytes"] = bytes;
  return facts;
}

}  // namespace

void run(const Context& context, const InfoCommand& command) {
  const bool speaks = context.transport.rank() == 0;
  Json facts;
  std::error_code not_a_folder;
  if (broadcast(context.transport, std::filesystem::is_directory(command.input.files.front(), not_a_folder)))
    facts = describe_index(context.transport, command.input.files.front());
  agree(context.transport, [&] {
    if (!facts.is_null()) return;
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
