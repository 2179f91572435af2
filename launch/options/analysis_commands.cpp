#include "launch/options/analysis_commands.h"

#include "launch/dim.h"
#include "launch/label.h"
#include "launch/sweep.h"
#include "src/core/error.h"

namespace rankcover {
namespace {

constexpr std::uint64_t kMostSampled = 100'000;

CLI::Option* add_output(CLI::App& app, const std::string& name, std::filesystem::path& path,
                        const std::string& description) {
  return app.add_option(name, path, description)->check([](const std::string& text) {
    return text.empty() ? "give the name of a file" : "";
  });
}

void add_dim(CLI::App& app, CommandLine& line) {
  const auto [dim, command] = add_command<DimCommand>(app, line, "dim", "Estimate the intrinsic dimension");
  DimRequest& request = command.request;
  add_data(dim, request.input);
  add_output(dim, "-o,--output", command.page, "Write plots to this HTML page");
  add_output(dim, "--local", request.local, "Write every row's own dimension to this CSV file");
  dim.add_option("--sample", request.centres, "Measure around this many rows (default: 1000)")
      ->transform(whole_number(10, kMostSampled));
  add_metric_options(dim, request.search);
  add_report_options(dim, command.report);
}

void add_sweep(CLI::App& app, CommandLine& line) {
  const auto [sweep, command] =
      add_command<SweepCommand>(app, line, "sweep", "Measure time against accuracy for each index");
  SweepRequest& request = command.request;
  add_data(sweep, request.input);
  sweep.add_option("-k", request.search.k, "Neighbours per query")
      ->required()
      ->transform(whole_number(1, kMostRows));
  add_output(sweep, "-o,--output", command.page, "The report, as an HTML page")->required();
  add_output(sweep, "--csv", command.table, "The same figures as CSV (default: the page's name with .csv)");
  add_number(
      sweep, "--recall", [&request](double value) { request.search.recall = value; },
      "The recall to give a command line for (default: 0.95)");
  const auto add_indexes = [&request](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      // Commas separate names, until a colon starts parameters.
      for (const std::string& name :
           text.find(':') == std::string::npos ? CLI::detail::split(text, ',') : std::vector{text})
        request.indexes.emplace_back(name);
    }
  };
  sweep
      .add_option_function<std::vector<std::string>>("--index", add_indexes,
                                                     "Only these besides scan and cover, as rct,lsh or "
                                                     "rct:height=3; may be repeated (default: all that fit)")
      ->allow_extra_args(false);
  sweep.add_option("--sample", request.queries, "How many of the rows are queries (default: 100)")
      ->transform(whole_number(2, kMostSampled));
  sweep.add_option("--builds", request.builds, "Average over this many builds of each approximate index")
      ->transform(whole_number(1, 1000));
  add_metric_options(sweep, request.search);
  add_report_options(sweep, command.report);
}

void add_label(CLI::App& app, CommandLine& line) {
  const auto [label, command] =
      add_command<LabelCommand>(app, line, "label", "Spread the labels of a few rows to all");
  LabelRequest& request = command.request;
  SearchRequest& search = request.graph.search;
  label
      .add_option("DATA-AND-LABELS", request.graph.input.files,
                  "The data, in one or more files, and last a CSV file of id,label for some rows")
      ->required();
  label.callback([&files = request.graph.input.files] {
    if (files.size() < 2) throw InputError("label needs DATA and then LABELS, a CSV file of id,label");
  });
  add_reading_options(label, request.graph.input);
  add_output(label, "-o,--output", request.output, "CSV of id,label,score for all rows; - is standard output")
      ->required();
  const auto set_method = [&request](const std::string& name) {
    if (name == "sw-kprop") request.method = LabelMethod::kWeightedKprop;
    if (name == "bestmatch") request.method = LabelMethod::kBestmatch;
  };
  label
      .add_option_function<std::string>(
          "--method", set_method,
          "Along the graph (default), the same weighted by similarity, or from the nearest labelled row")
      ->check(CLI::IsMember({"kprop", "sw-kprop", "bestmatch"}));
  label.add_option("-k", search.k, "Neighbours per row (default: 10, or all that --graph lists)")
      ->transform(whole_number(1, kMostRows));
  CLI::Option* graph = label.add_option("--graph", request.graph_file, "Use this graph of the data");
  const auto add_value = [&parent = label](const char* name, double& value, const char* description) {
    return add_number(
        parent, name, [&value](double given) { value = given; }, description);
  };
  add_number(
      label, "--recall", [&search](double value) { search.recall = value; }, "Allow an approximate graph")
      ->excludes(graph);
  add_value("--epsilon", search.epsilon, "Allow a graph whose distances are within 1 + E times the true ones")
      ->excludes(graph)
      ->excludes("--recall");
  add_value("--damping", request.rule.damping, "The share of a score that passes each edge (default: 0.9)");
  add_value("--tolerance", request.rule.tolerance, "Go on while a score moves by more (default: 1e-6)");
  add_value("--mutual-weight", request.mutual_weight,
            "For sw-kprop: the factor for rows that list each other (default: 2)");
  label.add_option("--iterations", request.rule.most_iterations, "Stop after this many (default: 1000)")
      ->transform(whole_number(1, 1 << 30));
  add_metric_options(label, search);
  add_index_option(label, search);
  add_report_options(label, command.report);
}

}  // namespace

void add_analysis_commands(CLI::App& app, CommandLine& line) {
  for (const auto add : {add_dim, add_sweep, add_label}) add(app, line);
}

}  // namespace rankcover
