// The commands.
#include <fmt/ranges.h>

#include <map>

#include "launch/eval.h"
#include "launch/graph.h"
#include "launch/info.h"
#include "launch/options/analysis_commands.h"
#include "launch/options/describe.h"
#include "launch/options/files.h"
#include "launch/options/index_commands.h"
#include "launch/options/resources.h"
#include "launch/sample.h"
#include "src/core/error.h"

namespace rankcover {
namespace {

constexpr const char* kExamples = R"(Examples:
  rankcover sample poker -n 1000000 -o poker.npy
  rankcover graph poker.npy -k 10 -o graph.npz
  mpirun -n 2 rankcover graph covtype.data --columns 1-54 -k 10 -o graph.npz
  rankcover graph embeddings.npy --metric cosine -k 15 --include-self -o umap.npz
  rankcover graph places.csv --columns lat,lon --metric haversine --radius 5 -o near.csv
  rankcover graph cells.h5ad -k 14 -o with-neighbors.h5ad
  rankcover graph snap.{0..7}.hdf5 --dataset PartType1/Coordinates --box 100 -k 32 -o graph.npz
  rankcover graph embeddings.npy --metric cosine -k 15 --recall 0.95 -o graph.npz
  rankcover eval embeddings.npy graph.npz --metric cosine
  rankcover build data.npy -o index && rankcover query index queries.npy -k 10 -o answers.npz
  rankcover dim embeddings.npy --metric cosine -o dim.html
  rankcover sweep embeddings.npy --metric cosine -k 10 -o report.html
  rankcover label embeddings.npy some-labels.csv --metric cosine -o all-labels.csv
  rankcover info graph.npz

Exit codes: 0 done, 2 bad usage or input, 75 checkpointed, 1 anything else.)";

std::string examples_of(const std::string& command) {
  std::string examples;
  for (const std::string& line : CLI::detail::split(kExamples, '\n'))
    examples += line.find("rankcover " + command + " ") == std::string::npos ? "" : "\n" + line;
  return examples.empty() ? "" : "Examples:" + examples;
}

void add_common_options(CLI::App& app, CommonOptions& options) {
  app.add_option("--threads", options.threads, "Threads per rank (default: this rank's share of the cores)")
      ->transform(whole_number(1, 1024));
  add_memory_option(app, options.memory);
  app.add_option("--seed", options.seed, "Seed for generated data, samples and approximate search")
      ->transform(whole_number(0, UINT64_MAX));
  app.add_flag("-q,--quiet", options.quiet, "No progress and no summary");
}

// What the help calls each option's value. Text that is not listed here names a file, and completes as one.
void name_values(CLI::App& command) {
  const std::map<std::string, std::string> names{{"--columns", "LIST"},
                                                 {"--query-columns", "LIST"},
                                                 {"--dataset", "NAME"},
                                                 {"--query-dataset", "NAME"},
                                                 {"--name-column", "COLUMN"},
                                                 {"--metric", "NAME"},
                                                 {"--index", "NAME[:KEY=VALUE,...]"},
                                                 {"-k", "K"},
                                                 {"--radius", "R"},
                                                 {"--recall", "R"},
                                                 {"--epsilon", "E"},
                                                 {"--checkpoint-every", "SECONDS"}};
  for (CLI::Option* option : command.get_options()) {
    if (const auto named = names.find(option->get_name()); named != names.end()) {
      option->type_name(named->second);
    } else if (option->get_type_name() == "TEXT") {
      option->type_name("FILE");
    }
  }
}

void add_graph(CLI::App& app, CommandLine& line) {
  const auto [graph, command] =
      add_command<GraphCommand>(app, line, "graph", "Find the neighbours of every row");
  GraphRequest& request = command.request;
  add_data(graph, request.input);
  add_name_options(graph, request.input);
  add_graph_output(graph, request.output);
  add_goal_options(graph, request.search);
  graph.add_flag("--include-self", request.include_self, "The row itself comes first and counts toward k");
  add_metric_options(graph, request.search);
  add_index_option(graph, request.search);
  add_report_options(graph, command.report);
  add_batch_options(graph, request);
}

void add_eval(CLI::App& app, CommandLine& line) {
  const auto [eval, command] =
      add_command<EvalCommand>(app, line, "eval", "Compare a result with exact search");
  EvalRequest& request = command.request;
  add_data(eval, request.data);
  eval.get_option("DATA")->expected(1)->allow_extra_args(false);
  eval.add_option("RESULT", request.result,
                  "A graph or answers, from rankcover or as .ivecs or .ibin from another tool")
      ->required();
  eval.add_option("--queries", request.queries.files,
                  "The queries that RESULT answers, if it is not DATA's graph")
      ->expected(1)
      ->allow_extra_args(false);
  eval.add_option("--query-columns", command.query_columns, "As --columns, for the queries alone");
  add_query_reading_options(eval, request.queries);
  CLI::Option* k = eval.add_option("-k", request.search.k, "Judge the first K neighbours (default: all)")
                       ->transform(whole_number(1, kMostRows));
  add_number(
      eval, "--radius", [&](double value) { request.search.radius = value; },
      "The radius that was searched (default: the longest distance listed)")
      ->excludes(k);
  eval.add_option("--sample", request.sample, "Judge about this many rows (default: all)")
      ->transform(whole_number(1, kMostRows));
  add_metric_options(eval, request.search);
  eval.add_flag("--json", command.json, "Print JSON");
}

void add_sample(CLI::App& app, CommandLine& line) {
  const auto [sample, command] = add_command<SampleCommand>(app, line, "sample", "Generate data to try");
  sample.add_option("KIND", command.kind, "Five-card hands, or Gaussian clusters")
      ->required()
      ->check(CLI::IsMember({"poker", "blobs"}));
  sample.add_option("-n", command.rows, "Rows")->required()->transform(whole_number(1, kMostRows));
  sample.add_option("--dim", command.dimensions, "Columns, for blobs (default: 3)")
      ->transform(whole_number(1, 1 << 16));
  sample.add_option("-o,--output", command.output, "The data, as .csv, .tsv, .npy, .fbin, .u8bin or .fvecs")
      ->required();
}

void add_info(CLI::App& app, CommandLine& line) {
  const auto [info, command] =
      add_command<InfoCommand>(app, line, "info", "Say what a data file, a result or an index holds");
  add_data(info, command.input);
  info.add_flag("--strings", command.strings, "Read one string a line, as the edit metric does");
  info.add_flag("--json", command.json, "Print JSON");
}

}  // namespace

CommandLine parse_command_line(int argc, const char* const* argv) {
  CommandLine line;
  CLI::App app("Nearest-neighbour graphs and indexes, directly or under mpirun or srun.", "rankcover");
  app.set_version_flag("--version", "rankcover " RANKCOVER_VERSION);
  add_describe_option(app);
  app.footer(kExamples);
  app.require_subcommand(0, 1);
  for (const auto add :
       {add_graph, add_index_commands, add_eval, add_analysis_commands, add_sample, add_info})
    add(app, line);
  std::vector<std::string> names;
  for (CLI::App* command : app.get_subcommands({})) {
    add_common_options(*command, line.options);
    name_values(*command);
    command->footer(examples_of(command->get_name()));
    names.push_back(command->get_name());
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream stream;
    app.exit(request, stream, stream);
    line.run = [text = stream.str()](const Context& context) {
      if (context.transport.rank() == 0) fmt::print("{}", text);
    };
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> given = app.get_subcommands();
    throw InputError("{}; see rankcover {}--help", error.what(),
                     given.empty() ? "" : given[0]->get_name() + " ");
  }
  if (!line.run) throw InputError("give a command: {}; see rankcover --help", fmt::join(names, ", "));
  return line;
}

}  // namespace rankcover
