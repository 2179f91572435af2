// The `dim` command.
#pragma once

#include "coordinator/analysis/dim_job.h"
#include "launch/commands.h"

namespace rankcover {

struct DimCommand {
  DimRequest request;
  std::filesystem::path page;
  ReportOptions report;
};

void run(const Context& context, const DimCommand& command);

}  // namespace rankcover
