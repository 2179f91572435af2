// The `sample` command.
#pragma once

#include "launch/commands.h"

namespace rankcover {

struct SampleCommand {
  std::string kind;
  std::uint64_t rows = 0;
  std::optional<std::size_t> dimensions;
  std::filesystem::path output;
};

void run(const Context& context, const SampleCommand& command);

}  // namespace rankcover
