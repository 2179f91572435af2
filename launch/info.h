// The `info` command.
#pragma once

#include "coordinator/loading.h"
#include "launch/commands.h"

namespace rankcover {

struct InfoCommand {
  InputRequest input;
  bool strings = false;
  bool json = false;
};

void run(const Context& context, const InfoCommand& command);

}  // namespace rankcover
