// Options about the files that go in and come out.
#include "launch/options/files.h"

#include <fmt/format.h>

#include "src/io/graph_formats.h"

namespace rankcover {

void add_data(CLI::App& app, InputRequest& input) {
  app.add_option("DATA", input.files,
                 fmt::format("Tables, matrices or strings, read as one set; - is standard input. Formats: {}",
                             input_extensions()))
      ->required();
  add_reading_options(app, input);
}

void add_reading_options(CLI::App& app, InputRequest& input) {
  app.add_option("--columns", input.columns, "Coordinates, by 1-based ranges or header names: 1-54 or x,y,z");
  app.add_option("--dataset", input.dataset,
                 "The matrix in an HDF5, .h5ad or .npz file (default: train, X_pca, or the only one)");
}

void add_query_reading_options(CLI::App& app, InputRequest& queries) {
  queries.queries = true;
  app.add_option("--query-dataset", queries.dataset, "As --dataset, for the queries (default in HDF5: test)");
}

void add_name_options(CLI::App& app, InputRequest& input) {
  app.add_flag("--row-names", input.row_names,
               "Write names in place of ids: a table's column of text or ids, words, cells or FASTA records");
  CLI::Option* column = app.add_option("--name-column", input.name_column,
                                       "Write names from this column, by number or header name");
  app.add_option("--names-file", input.names_file, "Write names from this file, one a line")
      ->excludes(column);
}

void add_graph_output(CLI::App& app, OutputRequest& output) {
  app.add_option("-o,--output", output.path,
                 fmt::format("The graph, as one of {}; - is CSV on standard output", graph_extensions()))
      ->required();
  CLI::Option* either = app.add_flag_callback(
      "--union", [&output] { output.symmetry = Symmetry::kUnion; },
      "Join two rows if either lists the other");
  app.add_flag_callback(
         "--mutual", [&output] { output.symmetry = Symmetry::kMutual; },
         "Join two rows if both list each other")
      ->excludes(either);
  app.add_flag("--in-place", output.in_place, "Let an .h5ad output replace its input");
}

void add_answer_output(CLI::App& app, OutputRequest& output) {
  output.answers = true;
  app.add_option("-o,--output", output.path,
                 fmt::format("The answers, as one of {}; - is CSV on standard output",
                             graph_extensions(std::not_fn(&GraphTraits::weights))))
      ->required();
}

}  // namespace rankcover
