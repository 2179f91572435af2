// A search job's figures: as JSON in a file or on standard output, and as sentences.
#pragma once

#include <map>

#include "coordinator/loading.h"
#include "launch/commands.h"

namespace rankcover {

// Collective. Refuses a --stats file that cannot be written, or that is one of the job's other files, of
// which the output comes last.
void check_report(Transport& transport, const ReportOptions& options,
                  const std::vector<std::filesystem::path>& other_files);
// The same for a job with several outputs, of which any may be empty.
void check_report(Transport& transport, const ReportOptions& options,
                  std::vector<std::filesystem::path> inputs,
                  const std::vector<std::filesystem::path>& outputs);

struct Report {
  const SearchRequest& search;
  const JobSummary& summary;
  std::map<std::string, double> seconds;
  // The summary's sentences before and after the account of the search. Without them, none is printed.
  std::string opening{};
  std::string closing{};
  bool searched = true;        // Or else it only indexed.
  std::string figures = "{}";  // A JSON object whose keys go before the usual ones.
};

// Collective.
void publish(const Context& context, const ReportOptions& options, const Report& report);

// The summary's first sentence, without its full stop.
[[nodiscard]] std::string rows_read(std::uint64_t rows, const InputRequest& input, const JobSummary& summary);

// Such as "cosine distance on columns 1-54".
[[nodiscard]] std::string distance_in_words(const InputRequest& input, const SearchRequest& search);

// "1 row", "2 rows".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace rankcover
