// The `build`, `add` and `remove` commands.
#pragma once

#include "coordinator/loading.h"
#include "launch/commands.h"

namespace rankcover {

struct BuildCommand {
  InputRequest input;
  SearchRequest search;
  std::optional<std::size_t> shards;
  std::filesystem::path folder;
  ReportOptions report;
};

struct AddCommand {
  std::filesystem::path folder;
  InputRequest input;
  ReportOptions report;
};

struct RemoveCommand {
  std::filesystem::path folder;
  std::filesystem::path ids;
  ReportOptions report;
};

void run(const Context& context, const BuildCommand& command);
void run(const Context& context, const AddCommand& command);
void run(const Context& context, const RemoveCommand& command);

}  // namespace rankcover
