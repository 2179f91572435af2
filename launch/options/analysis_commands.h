// The commands that look at data: dim, sweep and label.
#pragma once

#include "launch/options/options.h"

namespace rankcover {

void add_analysis_commands(CLI::App& app, CommandLine& line);

}  // namespace rankcover
