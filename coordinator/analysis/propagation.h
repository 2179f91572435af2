// KProp: each unlabelled row's scores become a damped mean of its sources', until they settle.
#pragma once

#include "coordinator/analysis/influence.h"
#include "coordinator/job.h"

namespace rankcover {

struct PropagationRule {
  double damping = 0.9;
  double tolerance = 1e-6;
  std::uint64_t most_iterations = 1000;
};

struct Propagated {
  std::vector<LabelScore> best;  // For each own row. Ties go to the first label.
  std::uint64_t iterations = 0;
  bool settled = true;
};

// Collective. The result does not depend on the number of ranks or threads.
[[nodiscard]] Propagated propagate(Transport& transport, const Influence& influence, std::size_t labels,
                                   const PropagationRule& rule, JobObserver& observer);

}  // namespace rankcover
