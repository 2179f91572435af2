// The pieces from which commands declare their options. Only this folder sees CLI11.
#pragma once

#include <CLI/CLI.hpp>

#include "coordinator/graph_output.h"
#include "coordinator/loading.h"
#include "launch/commands.h"

namespace rankcover {

inline constexpr std::uint64_t kMostRows = std::uint64_t{1} << 48;

// CLI11 alone would read "010" as octal and let "-1" wrap round.
[[nodiscard]] CLI::Validator whole_number(std::uint64_t least, std::uint64_t most);
// CLI11 alone would parse through long double, and rounding twice can move a boundary.
CLI::Option* add_number(CLI::App& app, const std::string& name, const std::function<void(double)>& set,
                        const std::string& description);

// Adds a subcommand whose options fill the returned Command, which is run if the subcommand is given.
template <class Command>
std::pair<CLI::App&, Command&> add_command(CLI::App& app, CommandLine& line, const std::string& name,
                                           const std::string& description) {
  const auto command = std::make_shared<Command>();
  CLI::App& subcommand = *app.add_subcommand(name, description);
  subcommand.preparse_callback([&line, command](std::size_t) {
    line.run = [command](const Context& context) { run(context, *command); };
  });
  return {subcommand, *command};
}

// The data as the command's only positional arguments, and how to read it.
void add_data(CLI::App& app, InputRequest& input);
// How to read data whose file the command names in its own way.
void add_reading_options(CLI::App& app, InputRequest& input);
// -o, and the ways to write a graph.
void add_graph_output(CLI::App& app, OutputRequest& output);

// -k or --radius, one of which is required, and --recall or --epsilon.
void add_goal_options(CLI::App& app, SearchRequest& search);
CLI::Option* add_weights_option(CLI::App& app, SearchRequest& search);
// --metric and all that belongs to it, --weights included.
void add_metric_options(CLI::App& app, SearchRequest& search);
void add_index_option(CLI::App& app, SearchRequest& search);
void add_report_options(CLI::App& app, ReportOptions& report);

}  // namespace rankcover
