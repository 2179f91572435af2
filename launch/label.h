// The `label` command.
#pragma once

#include "coordinator/analysis/label_job.h"
#include "launch/commands.h"

namespace rankcover {

struct LabelCommand {
  LabelRequest request;  // LABELS is the last of the input's files.
  ReportOptions report;
};

void run(const Context& context, const LabelCommand& command);

}  // namespace rankcover
