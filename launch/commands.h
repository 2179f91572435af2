// One function for each command. All are collective, and only rank 0 prints.
#pragma once

#include "launch/command_line.h"
#include "launch/host.h"

namespace rankcover {

struct Context {
  Transport& transport;
  const CommandLine& line;
  HostShare share;
};

void run(const Context& context, const GraphCommand& command);
void run(const Context& context, const SampleCommand& command);
void run(const Context& context, const InfoCommand& command);

}  // namespace rankcover
