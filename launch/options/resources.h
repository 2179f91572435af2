// Options for jobs that run under limits of time and memory.
#pragma once

#include "coordinator/graph_job.h"
#include "launch/options/options.h"

namespace rankcover {

void add_memory_option(CLI::App& app, std::optional<std::uint64_t>& bytes);
// --checkpoint, --checkpoint-every and --dry-run.
void add_batch_options(CLI::App& app, GraphRequest& request);

}  // namespace rankcover
