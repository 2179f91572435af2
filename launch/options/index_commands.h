// The commands that make, search and change a saved index.
#pragma once

#include "launch/options/options.h"

namespace rankcover {

void add_index_commands(CLI::App& app, CommandLine& line);

}  // namespace rankcover
