#include "coordinator/accuracy/calibration.h"

#include "coordinator/collectives.h"
#include "src/index/approximate/approximate_index.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

class Trials {
 public:
  Trials(Transport& transport, std::span<Shard* const> shards, Goal goal, const SearchRequest& request)
      : transport_(transport),
        shards_(shards),
        goal_(goal),
        sample_(transport, shards, goal, request.recall.value_or(kUsualRecall), request.seed,
                RecallSample::Use::kCalibration) {}

  // Nothing if the effort is too small.
  [[nodiscard]] std::optional<Calibration> attempt(double effort) {
    goal_.effort = effort;
    const bool exhausted = std::ranges::all_of(shards_, [&](const Shard* shard) {
      const auto* index = dynamic_cast<const ApproximateIndex*>(shard->chosen().index.get());
      return index == nullptr || index->exhausted_by(goal_);
    });
    if (std::ranges::min(gather_all(transport_, exhausted ? 1 : 0)) == 1)
      return Calibration{effort, kInfinity};
    const double before = cycles();
    const Accuracy accuracy = sample_.judge(sample_.search(effort));
    if (!sample_.reaches_target(accuracy)) return std::nullopt;
    return Calibration{effort, (cycles() - before) / static_cast<double>(sample_.size())};
  }

 private:
  [[nodiscard]] double cycles() const {
    double own = 0;
    for (const Shard* shard : shards_) own += shard->work().cycles;
    double all = 0;
    for (const double part : gather_all(transport_, own)) all += part;
    return all;
  }

  Transport& transport_;
  std::span<Shard* const> shards_;
  Goal goal_;
  RecallSample sample_;
};

}  // namespace

Calibration calibrate(Transport& transport, std::span<Shard* const> shards, Goal goal,
                      const SearchRequest& request) {
  if (const std::optional<double> effort = given_effort(request.index)) return {*effort, 0};
  if (request.recall == 1) return {kMostEffort, kInfinity};
  Trials trials(transport, shards, goal, request);
  double too_little = 0;
  std::optional<Calibration> enough;
  for (double effort = 1; !(enough = trials.attempt(effort)); effort *= 2) too_little = effort;
  while (enough->effort > 1.13 * too_little + 1) {
    const double effort = std::round((too_little + enough->effort) / 2);
    if (const std::optional<Calibration> less = trials.attempt(effort)) {
      enough = less;
    } else {
      too_little = effort;
    }
  }
  return *enough;
}

RecallSample measuring_sample(Transport& transport, std::span<Shard* const> shards, Goal goal,
                              const SearchRequest& request) {
  return {transport,    shards,
          goal,         std::min(request.recall.value_or(kUsualRecall), 0.99),
          request.seed, RecallSample::Use::kMeasurement};
}

Accuracy measure_recall(Transport& transport, std::span<Shard* const> shards, Goal goal,
                        const SearchRequest& request) {
  const RecallSample sample = measuring_sample(transport, shards, goal, request);
  return sample.judge(sample.search(goal.effort));
}

}  // namespace rankcover
