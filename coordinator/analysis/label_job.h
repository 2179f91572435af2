// A label for every row, from the labels of a few.
#pragma once

#include "coordinator/analysis/propagation.h"
#include "coordinator/graph_job.h"

namespace rankcover {

enum class LabelMethod : std::uint8_t { kKprop, kWeightedKprop, kBestmatch };

struct LabelRequest {
  GraphRequest graph;  // The data, and how to search it. Without a k, it is 10, or all that a file lists.
  std::filesystem::path graph_file;  // If given, it is read instead.
  std::filesystem::path labels;
  std::filesystem::path output;
  LabelMethod method = LabelMethod::kKprop;
  PropagationRule rule;
  double mutual_weight = 2;
};

struct LabelOutcome {
  JobSummary summary;
  bool searched = true;
  std::uint64_t labels = 0;
  std::uint64_t given_rows = 0;
  std::uint64_t unreached_rows = 0;
  std::uint64_t iterations = 0;
  bool settled = true;
};

// Collective. Bad input and failed writes end it on all ranks with an AgreedError.
[[nodiscard]] LabelOutcome run_label_job(Transport& transport, const LabelRequest& request,
                                         JobObserver& observer);

}  // namespace rankcover
