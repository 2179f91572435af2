// What all ranks settle from one sample of the data: coordinates, and the chart by which shards are cut.
#pragma once

#include <memory>

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

// How many rows are enough to cut even regions, within a bounded number of bytes, if they are like `rows`
// rows of `bytes` in all.
[[nodiscard]] std::size_t sample_size(std::size_t regions, std::uint64_t rows, std::uint64_t bytes);
// Collective. That many of all ranks' rows, the same on every rank.
[[nodiscard]] OwnedRows draw_sample(Transport& transport, const OwnedRows& rows, std::size_t regions);

class Plan {
 public:
  // Collective. `project` allows principal axes. The metric outlives the plan.
  Plan(Transport& transport, const OwnedRows& rows, const Metric& metric, bool project);
  // From a sample that is at hand, without principal axes.
  Plan(const Metric& metric, OwnedRows sample, std::uint64_t total_rows);

  // Collective. Projects on the sample's principal axes, if that pays.
  void find_axes(Transport& transport);
  // Projects on axes that were found earlier, if there are any.
  void project(PrincipalAxes axes);
  [[nodiscard]] const PrincipalAxes& axes() const { return axes_; }

  [[nodiscard]] const OwnedRows& sample() const { return sample_; }
  [[nodiscard]] const Chart& chart() const;
  [[nodiscard]] Setting setting(Goal goal) const {
    return {metric_, chart(), frame_.get(), projection_.get(), goal};
  }

 private:
  const Metric& metric_;
  OwnedRows sample_;
  std::uint64_t total_rows_;
  PrincipalAxes axes_;
  std::unique_ptr<Frame> frame_;
  std::unique_ptr<Projection> projection_;
  std::unique_ptr<Chart> pivots_;
};

}  // namespace rankcover
