// The manual page and the shells' completions, written from the commands' own options.
#pragma once

#include <CLI/CLI.hpp>

namespace rankcover {

// Adds --describe, which prints one of them as --version prints the version.
void add_describe_option(CLI::App& app);

}  // namespace rankcover
