// Options about what is searched for, and how.
#include "launch/options/options.h"
#include "src/core/error.h"
#include "src/index/registry.h"

namespace rankcover {

void add_goal_options(CLI::App& app, SearchRequest& search) {
  CLI::Option* k =
      app.add_option("-k", search.k, "Neighbours per row")->transform(whole_number(1, kMostRows));
  CLI::Option* radius = add_number(
      app, "--radius", [&](double value) { search.radius = value; },
      "All neighbours within this distance, boundary included");
  radius->excludes(k);
  CLI::Option* recall = add_number(
      app, "--recall", [&](double value) { search.recall = value; },
      "Allow an approximate answer that has at least this share of the true neighbours, such as 0.95");
  add_number(
      app, "--epsilon", [&](double value) { search.epsilon = value; },
      "Allow an approximate answer whose distances are within 1 + E times the true ones")
      ->excludes(recall);
  app.callback([k, radius, name = app.get_name()] {
    if (k->empty() && radius->empty()) throw InputError("{} needs -k K or --radius R", name);
  });
}

CLI::Option* add_weights_option(CLI::App& app, SearchRequest& search) {
  return app.add_option("--weights", search.metric.weights, "A weight for each column: W,W,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_metric_options(CLI::App& app, SearchRequest& search) {
  app.add_option_function<std::string>(
      "--metric", [&](const std::string& text) { search.metric.spec = Spec(text); },
      fmt::format("One of {} (default: euclidean; write minkowski:p=3)", metric_names()));
  add_weights_option(app, search);
  app.add_option("--box", search.metric.box,
                 "Periodic lengths, one for all axes or for each; 0 leaves one open")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--packed", search.metric.packed,
               "For hamming and jaccard: each value is a byte of eight bits");
  app.add_flag("--tfidf", search.tfidf, "Weight sparse counts by TF-IDF");
}

void add_index_option(CLI::App& app, SearchRequest& search) {
  std::string indexes(kAutoIndex);
  for (const IndexEntry& entry : index_registry()) indexes += fmt::format(", {}", entry.name);
  app.add_option_function<std::string>(
      "--index", [&](const std::string& text) { search.index = Spec(text); },
      fmt::format("One of {} (default: auto)", indexes));
}

void add_report_options(CLI::App& app, ReportOptions& report) {
  app.add_option("--stats", report.stats, "Write times and per-rank figures to this JSON file");
  app.add_flag("--json", report.json, "Print the same JSON on standard output");
}

}  // namespace rankcover
