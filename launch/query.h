// The `query` command.
#pragma once

#include "coordinator/store/query_job.h"
#include "launch/commands.h"

namespace rankcover {

struct QueryCommand {
  QueryRequest request;
  std::optional<std::string> query_columns;  // If they differ from the data's.
  ReportOptions report;
};

void run(const Context& context, const QueryCommand& command);

}  // namespace rankcover
