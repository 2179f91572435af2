// What a command is given. All commands are collective, and only rank 0 prints.
#pragma once

#include <functional>

#include "coordinator/host.h"
#include "coordinator/job.h"
#include "coordinator/search_request.h"

namespace rankcover {

struct CommonOptions {
  std::optional<std::size_t> threads;
  std::optional<std::uint64_t> memory;  // Per rank.
  std::uint64_t seed = 0;
  bool quiet = false;
};

struct ReportOptions {
  std::filesystem::path stats;
  bool json = false;
};

struct Context {
  Transport& transport;
  const CommonOptions& options;
  HostShare share;
};

struct CommandLine {
  std::function<void(const Context&)> run;
  CommonOptions options;
};

// Bad usage is an InputError.
[[nodiscard]] CommandLine parse_command_line(int argc, const char* const* argv);

}  // namespace rankcover
