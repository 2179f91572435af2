// The commands and their options.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "coordinator/graph_job.h"

namespace rankcover {

struct GraphCommand {
  GraphRequest request;
  std::filesystem::path stats;
  bool json = false;
};

struct SampleCommand {
  std::string kind;
  std::uint64_t rows = 0;
  std::optional<std::size_t> dimensions;
  std::filesystem::path output;
};

struct InfoCommand {
  std::filesystem::path file;
  std::string columns;
  bool strings = false;
  bool json = false;
};

// The answer to --help or --version.
struct PrintCommand {
  std::string text;
};

struct CommandLine {
  std::variant<PrintCommand, GraphCommand, SampleCommand, InfoCommand> command;
  std::optional<std::size_t> threads;
  std::uint64_t seed = 0;
  bool quiet = false;
};

// Bad usage is an InputError.
[[nodiscard]] CommandLine parse_command_line(int argc, const char* const* argv);

}  // namespace rankcover
