// Options about the files that go in and come out.
#include "launch/options/options.h"

namespace rankcover {

void add_data(CLI::App& app, InputRequest& input) {
  app.add_option("DATA", input.files, "A table, .npy, .fbin, .u8bin, .fvecs, IDX, sparse matrix or strings")
      ->required()
      ->expected(1);
  add_reading_options(app, input);
}

void add_reading_options(CLI::App& app, InputRequest& input) {
  app.add_option("--columns", input.columns, "Coordinates, by 1-based ranges or header names: 1-54 or x,y,z");
}

void add_graph_output(CLI::App& app, OutputRequest& output) {
  app.add_option("-o,--output", output.path, "The graph, as .npz, .ibin, .csv or .tsv")->required();
}

}  // namespace rankcover
