// What --dry-run prints.
#pragma once

#include "coordinator/graph_job.h"
#include "launch/commands.h"

namespace rankcover {

// Collective.
void print_forecast(const Context& context, const GraphRequest& request, const JobSummary& summary,
                    bool as_json);

}  // namespace rankcover
