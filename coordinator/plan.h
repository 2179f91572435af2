// What all ranks settle from one sample of the data: coordinates, and the chart by which shards are cut.
#pragma once

#include <memory>

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

class Plan {
 public:
  // Collective. `project` allows principal axes. The metric outlives the plan.
  Plan(Transport& transport, const OwnedRows& rows, const Metric& metric, bool project);

  [[nodiscard]] const OwnedRows& sample() const { return sample_; }
  [[nodiscard]] const Chart& chart() const;
  [[nodiscard]] Setting setting(Goal goal) const {
    return {metric_, chart(), frame_.get(), projection_.get(), goal};
  }

 private:
  const Metric& metric_;
  OwnedRows sample_;
  std::unique_ptr<Frame> frame_;
  std::unique_ptr<Projection> projection_;
  std::unique_ptr<Chart> pivots_;
};

}  // namespace rankcover
