#include "launch/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>

#include "src/core/error.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

constexpr const char* kExamples = R"(Examples:
  rankcover sample poker -n 1000000 -o poker.npy
  rankcover graph poker.npy -k 10 -o graph.npz
  mpirun -n 2 rankcover graph covtype.data --columns 1-54 -k 10 -o graph.npz
  rankcover graph embeddings.npy --metric cosine -k 15 --include-self -o umap.npz
  rankcover graph places.csv --columns lat,lon --metric haversine --radius 5 -o near.csv
  rankcover info graph.npz

Exit codes: 0 done, 2 bad usage or input, 1 anything else.)";

// CLI11 alone would read "010" as octal and let "-1" wrap round.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  return {[=](std::string& text) {
            std::uint64_t value = 0;
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
              return fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
            }
            text = std::to_string(value);
            return std::string();
          },
          ""};
}

constexpr std::uint64_t kMostRows = std::uint64_t{1} << 48;

void add_common_options(CLI::App& app, CommandLine& line) {
  app.add_option("--threads", line.threads, "Threads per rank (default: this rank's share of the cores)")
      ->transform(whole_number(1, 1024));
  app.add_option("--seed", line.seed, "Seed for generated data; exact results do not depend on it")
      ->transform(whole_number(0, UINT64_MAX));
  app.add_flag("-q,--quiet", line.quiet, "No progress and no summary");
}

CLI::App* add_graph(CLI::App& app, GraphCommand& command) {
  GraphRequest& request = command.request;
  CLI::App* graph = app.add_subcommand("graph", "Find the exact neighbours of every row");
  graph
      ->add_option("DATA", request.data,
                   "A table, .npy, .fbin, .u8bin, .fvecs, IDX, sparse matrix or strings")
      ->required();
  graph->add_option("-o,--output", request.output, "The graph, as .npz, .ibin, .csv or .tsv")->required();
  CLI::Option* k =
      graph->add_option("-k", request.k, "Neighbours per row")->transform(whole_number(1, kMostRows));
  // CLI11 would parse through long double, and rounding twice can move the boundary.
  const auto set_radius = [&](const std::string& text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), request.radius);
    if (error != std::errc() || end != text.data() + text.size())
      throw InputError("--radius: '{}' is not a number", text);
  };
  CLI::Option* radius = graph->add_option_function<std::string>(
      "--radius", set_radius, "All neighbours within this distance, boundary included");
  radius->type_name("FLOAT")->excludes(k);
  graph->add_option("--columns", request.columns,
                    "Coordinates, by 1-based ranges or header names: 1-54 or x,y,z");
  graph->add_flag("--include-self", request.include_self, "The row itself comes first and counts toward k");
  graph->add_option_function<std::string>(
      "--metric", [&](const std::string& text) { request.metric.spec = Spec(text); },
      fmt::format("One of {} (default: euclidean; write minkowski:p=3)", metric_names()));
  graph->add_option("--weights", request.metric.weights, "A weight for each column: W,W,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  graph
      ->add_option("--box", request.metric.box,
                   "Periodic lengths, one for all axes or for each; 0 leaves one open")
      ->delimiter(',')
      ->allow_extra_args(false);
  graph->add_flag("--packed", request.metric.packed,
                  "For hamming and jaccard: each value is a byte of eight bits");
  graph->add_flag("--tfidf", request.tfidf, "Weight sparse counts by TF-IDF");
  std::string indexes(kAutoIndex);
  for (const IndexEntry& entry : index_registry()) indexes += fmt::format(", {}", entry.name);
  graph->add_option_function<std::string>(
      "--index", [&](const std::string& text) { request.index = Spec(text); },
      fmt::format("One of {} (default: auto); all give the same graph", indexes));
  graph->add_option("--stats", command.stats, "Write times and per-rank figures to this JSON file");
  graph->add_flag("--json", command.json, "Print the same JSON on standard output");
  graph->callback([k, radius] {
    if (k->empty() && radius->empty()) throw InputError("graph needs -k K or --radius R");
  });
  return graph;
}

CLI::App* add_sample(CLI::App& app, SampleCommand& command) {
  CLI::App* sample = app.add_subcommand("sample", "Generate data to try");
  sample->add_option("KIND", command.kind, "Five-card hands, or Gaussian clusters")
      ->required()
      ->check(CLI::IsMember({"poker", "blobs"}));
  sample->add_option("-n", command.rows, "Rows")->required()->transform(whole_number(1, kMostRows));
  sample->add_option("--dim", command.dimensions, "Columns, for blobs (default: 3)")
      ->transform(whole_number(1, 1 << 16));
  sample->add_option("-o,--output", command.output, "The data, as .csv, .tsv, .npy, .fbin, .u8bin or .fvecs")
      ->required();
  return sample;
}

CLI::App* add_info(CLI::App& app, InfoCommand& command) {
  CLI::App* info = app.add_subcommand("info", "Say what a data file or a result holds");
  info->add_option("FILE", command.file, "A data file or a graph")->required();
  info->add_option("--columns", command.columns, "As for graph");
  info->add_flag("--strings", command.strings, "Read one string a line, as the edit metric does");
  info->add_flag("--json", command.json, "Print JSON");
  return info;
}

}  // namespace

CommandLine parse_command_line(int argc, const char* const* argv) {
  CommandLine line;
  CLI::App app("Exact nearest-neighbour graphs, directly or under mpirun or srun.", "rankcover");
  app.set_version_flag("--version", "rankcover " RANKCOVER_VERSION);
  app.footer(kExamples);
  app.require_subcommand(0, 1);
  GraphCommand graph;
  SampleCommand sample;
  InfoCommand info;
  const std::array commands{add_graph(app, graph), add_sample(app, sample), add_info(app, info)};
  for (CLI::App* command : commands) add_common_options(*command, line);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return {.command = PrintCommand{text.str()}, .threads = {}};
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see rankcover --help", error.what());
  }
  if (commands[0]->parsed()) {
    line.command = graph;
  } else if (commands[1]->parsed()) {
    line.command = sample;
  } else if (commands[2]->parsed()) {
    line.command = info;
  } else {
    throw InputError("give a command: graph, sample or info; see rankcover --help");
  }
  return line;
}

}  // namespace rankcover
