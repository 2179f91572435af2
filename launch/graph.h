// The `graph` command.
#pragma once

#include "coordinator/graph_job.h"
#include "launch/commands.h"

namespace rankcover {

struct GraphCommand {
  GraphRequest request;
  ReportOptions report;
};

void run(const Context& context, const GraphCommand& command);

}  // namespace rankcover
