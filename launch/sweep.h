// The `sweep` command.
#pragma once

#include "coordinator/analysis/sweep_job.h"
#include "launch/commands.h"

namespace rankcover {

struct SweepCommand {
  SweepRequest request;
  std::filesystem::path page;
  std::filesystem::path table;  // By default, the page's name with .csv.
  ReportOptions report;
};

void run(const Context& context, const SweepCommand& command);

}  // namespace rankcover
