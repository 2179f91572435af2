// A search job's figures: as JSON in a file or on standard output, and as sentences.
#pragma once

#include <map>

#include "launch/commands.h"

namespace rankcover {

// Collective. Refuses a --stats file that cannot be written, or that is one of the job's other files, of
// which the output comes last.
void check_report(Transport& transport, const ReportOptions& options,
                  const std::vector<std::filesystem::path>& other_files);

struct Report {
  const SearchRequest& search;
  const JobSummary& summary;
  std::map<std::string, double> seconds;
  // The summary's sentences before and after the account of the search.
  std::string opening;
  std::string closing;
  bool searched = true;  // Or else it only indexed.
};

// Collective.
void publish(const Context& context, const ReportOptions& options, const Report& report);

// "1 row", "2 rows".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace rankcover
