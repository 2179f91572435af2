// A sweep as a page.
#pragma once

#include "src/analysis/page.h"
#include "src/analysis/tradeoffs.h"

namespace rankcover {

struct SweepStory {
  std::string file;
  std::string about;  // What was measured.
  double recall;
  std::string query_command;  // Both for that recall.
  std::string graph_command;
};

// For each index, its quickest setting that reaches the recall, or else its last.
[[nodiscard]] TextTable best_settings(const SweepFigures& figures, double recall);
[[nodiscard]] std::string sweep_page(const SweepFigures& figures, const SweepStory& story);

}  // namespace rankcover
