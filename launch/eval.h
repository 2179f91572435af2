// The `eval` command.
#pragma once

#include "coordinator/accuracy/eval_job.h"
#include "launch/commands.h"

namespace rankcover {

struct EvalCommand {
  EvalRequest request;
  std::optional<std::string> query_columns;
  bool json = false;
};

void run(const Context& context, const EvalCommand& command);

}  // namespace rankcover
