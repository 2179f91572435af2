#include "launch/options/index_commands.h"

#include "launch/options/files.h"
#include "launch/query.h"
#include "launch/saved_index.h"

namespace rankcover {
namespace {

void add_query(CLI::App& app, CommandLine& line) {
  const auto [query, command] = add_command<QueryCommand>(
      app, line, "query", "Find the neighbours of other rows, in a saved index or a data file");
  QueryRequest& request = command.request;
  const auto add_file = [&parent = query](const char* name, InputRequest& input, const char* description) {
    parent
        .add_option_function<std::string>(
            name, [&input](const std::string& path) { input.files = {path}; }, description)
        ->required();
  };
  add_file("SOURCE", request.source, "A saved index, or a data file");
  add_file("QUERIES", request.queries, "A data file; with - and -o -, each line is answered as it arrives");
  add_answer_output(query, request.output);
  add_goal_options(query, request.search);
  add_reading_options(query, request.source);
  query.add_option("--query-columns", command.query_columns, "As --columns, for the queries alone");
  add_query_reading_options(query, request.queries);
  add_metric_options(query, request.search);
  query.get_option("--metric")->each([&request](const std::string&) { request.metric_given = true; });
  add_index_option(query, request.search);
  add_report_options(query, command.report);
}

void add_build(CLI::App& app, CommandLine& line) {
  const auto [build, command] = add_command<BuildCommand>(app, line, "build", "Save an index, as a folder");
  add_data(build, command.input);
  build.add_option("-o,--output", command.folder, "The folder; an index that is there is replaced")
      ->required();
  build.add_option("--shards", command.shards, "How many shards to make (default: one for each rank)")
      ->transform(whole_number(1, 1 << 16));
  add_metric_options(build, command.search);
  add_index_option(build, command.search);
  build.add_option("-k", command.search.k, "The k that most queries will ask for, as a hint (default: 10)")
      ->transform(whole_number(1, kMostRows));
  add_number(
      build, "--recall", [&search = command.search](double value) { search.recall = value; },
      "Allow an approximate index, whose queries then aim at this recall unless they give their own");
  add_report_options(build, command.report);
}

void add_add(CLI::App& app, CommandLine& line) {
  const auto [add, command] =
      add_command<AddCommand>(app, line, "add", "Add rows to a saved index; they take the next ids");
  add.add_option("INDEX", command.folder, "A saved index")->required();
  add_data(add, command.input);
  add_report_options(add, command.report);
}

void add_remove(CLI::App& app, CommandLine& line) {
  const auto [remove, command] =
      add_command<RemoveCommand>(app, line, "remove", "Remove rows from a saved index; ids are never reused");
  remove.add_option("INDEX", command.folder, "A saved index")->required();
  remove.add_option("IDS", command.ids, "A file with one id a line; - is standard input")->required();
  add_report_options(remove, command.report);
}

}  // namespace

void add_index_commands(CLI::App& app, CommandLine& line) {
  for (const auto add : {add_query, add_build, add_add, add_remove}) add(app, line);
}

}  // namespace rankcover
