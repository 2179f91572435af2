// What a sweep measured, and which setting to use for a recall.
#pragma once

#include <string>
#include <vector>

#include "src/analysis/accuracy.h"

namespace rankcover {

// One index at one effort, as a mean over its builds.
struct Tradeoff {
  std::string setting;  // Such as "coverage=8" or "epsilon=0.5". Empty for exact search.
  std::string options;  // The same for the command line, with the index.
  double effort = 0;
  double epsilon = 0;
  // For each query.
  double seconds = 0;
  double evaluations = 0;
  double scanned = 0;  // The share of queries that an approximate index left to a scan.
  Accuracy accuracy{};
  double recall_error = 0;

  [[nodiscard]] bool exact() const { return effort == 0 && epsilon == 0; }
};

struct IndexCurve {
  std::string index;
  bool reference = false;
  bool approximate = false;
  std::size_t builds = 0;
  double build_seconds = 0;
  double memory_bytes = 0;         // Of the rows and the index, on all ranks.
  std::vector<Tradeoff> points{};  // An exact index has exact search first.
};

struct SweepFigures {
  std::vector<IndexCurve> curves;    // The scan is first.
  std::vector<std::string> skipped;  // Why, for each index that refused the data.
};

struct Recommendation {
  const IndexCurve* curve;
  const Tradeoff* point;
};

// The quickest queries whose recall, less two standard errors, reaches the target. Only exact search
// reaches 1. Null if no setting does.
[[nodiscard]] const Tradeoff* quickest_setting(const IndexCurve& curve, double recall);
// The same over all indexes.
[[nodiscard]] Recommendation quickest_for(const SweepFigures& figures, double recall);
// Such as "rct, coverage=8: recall 0.970 at 0.120 ms a query, 12.0x the scan's speed, after 1.50 s to build".
[[nodiscard]] std::string describe_choice(const SweepFigures& figures, Recommendation choice);

}  // namespace rankcover
