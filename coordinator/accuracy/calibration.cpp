#include "coordinator/accuracy/calibration.h"

#include "coordinator/collectives.h"
#include "src/index/approximate/approximate_index.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

struct Trial {
  Calibration calibration;
  // The logarithm of the share of neighbours that may be missed, over the share that is allowed.
  double excess = kInfinity;

  [[nodiscard]] double effort() const { return calibration.effort; }
};

// Over a short stretch the excess is about linear in the effort's root.
double effort_on_target(const Trial& first, const Trial& second) {
  const double share = first.excess / (first.excess - second.excess);
  return std::pow(std::lerp(std::sqrt(first.effort()), std::sqrt(second.effort()), share), 2);
}

class Trials {
 public:
  Trials(Transport& transport, std::span<Shard* const> shards, Goal goal, const SearchRequest& request,
         const Points* outside)
      : transport_(transport),
        shards_(shards),
        goal_(goal),
        step_(find_index(request.index.name()).effort_step),
        target_(request.recall.value_or(kUsualRecall)),
        sample_(transport, shards, goal, target_, request.seed, RecallSample::Use::kCalibration, outside) {
    constexpr double kFewestRows = 10;
    const Accuracy best = sample_.best();
    scarce_ = goal.by_radius() && best.rows >= kFewestRows && sample_.assured_recall(best) < target_;
  }

  // Whether so few rows have any neighbour that the sample cannot assure the target, and must instead be free
  // of misses.
  [[nodiscard]] bool scarce() const { return scarce_; }

  // Efforts are counted in the index's steps.
  [[nodiscard]] double step() const { return step_; }
  [[nodiscard]] Trial attempt(double effort) {
    goal_.effort = effort * step_;
    const bool exhausted = std::ranges::all_of(shards_, [&](const Shard* shard) {
      const auto* index = dynamic_cast<const ApproximateIndex*>(shard->chosen().index.get());
      return index == nullptr || index->exhausted_by(goal_);
    });
    if (on_all_ranks(transport_, exhausted)) return {{effort, kInfinity}, -1};
    const double before = cycles();
    const Accuracy accuracy = sample_.judge(sample_.search(goal_.effort));
    const Calibration calibration{effort, (cycles() - before) / static_cast<double>(sample_.size())};
    if (scarce_) return {calibration, accuracy.recall() == 1 ? -1.0 : 1.0};
    return {calibration, std::log((1 - sample_.assured_recall(accuracy)) / (1 - target_))};
  }

 private:
  [[nodiscard]] double cycles() const {
    double own = 0;
    for (const Shard* shard : shards_) own += shard->work().cycles;
    return sum_over_ranks(transport_, own);
  }

  Transport& transport_;
  std::span<Shard* const> shards_;
  Goal goal_;
  double step_;
  double target_;
  RecallSample sample_;
  bool scarce_ = false;
};

Calibration least_effort(Trials trials, double first_guess) {
  Trial low;
  Trial high = trials.attempt(std::max(1.0, std::ceil(first_guess / trials.step())));
  while (high.excess > 0) {
    const double hope =
        low.effort() > 0 && high.excess < low.excess ? 1.05 * effort_on_target(low, high) : kInfinity;
    low = high;
    high = trials.attempt(std::ceil(std::clamp(hope, 1.15 * low.effort(), 4 * low.effort())));
  }
  // Further trials are worth their cost while they promise to save a tenth.
  while (high.effort() - low.effort() > 1) {
    const double effort =
        std::ceil(std::max(effort_on_target(low, high), std::lerp(low.effort(), high.effort(), 0.2)));
    if (effort > 0.9 * high.effort()) break;
    const Trial trial = trials.attempt(effort);
    (trial.excess > 0 ? low : high) = trial;
  }
  const double margin = trials.scarce() ? 2 : 1;
  return {margin * high.effort() * trials.step(), margin * high.calibration.cycles_per_query};
}

}  // namespace

Calibration calibrate(Transport& transport, std::span<Shard* const> shards, Goal goal,
                      const SearchRequest& request) {
  if (const std::optional<double> effort = given_effort(request.index)) return {*effort, 0};
  if (request.recall == 1) return {kMostEffort, kInfinity};
  return least_effort({transport, shards, goal, request, nullptr}, 0);
}

RecallSample measuring_sample(Transport& transport, std::span<Shard* const> shards, Goal goal,
                              const SearchRequest& request, const Points* outside) {
  return {transport,    shards,
          goal,         std::min(request.recall.value_or(kUsualRecall), 0.99),
          request.seed, RecallSample::Use::kMeasurement,
          outside};
}

Accuracy follow_queries(Transport& transport, std::span<Shard* const> shards, Goal& goal,
                        const SearchRequest& request, const Points& queries) {
  const RecallSample sample = measuring_sample(transport, shards, goal, request, &queries);
  const Accuracy measured = sample.judge(sample.search(goal.effort));
  const double target = request.recall.value_or(kUsualRecall);
  if (given_effort(request.index) || measured.recall() >= target) return measured;
  goal.effort = std::max(goal.effort,
                         least_effort({transport, shards, goal, request, &queries}, 2 * goal.effort).effort);
  return sample.judge(sample.search(goal.effort));
}

Accuracy measure_recall(Transport& transport, std::span<Shard* const> shards, Goal goal,
                        const SearchRequest& request) {
  const RecallSample sample = measuring_sample(transport, shards, goal, request);
  return sample.judge(sample.search(goal.effort));
}

}  // namespace rankcover
