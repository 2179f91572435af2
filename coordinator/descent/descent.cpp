#include "coordinator/descent/descent.h"

#include "coordinator/accuracy/calibration.h"
#include "coordinator/collectives.h"
#include "coordinator/descent/leaves.h"
#include "coordinator/descent/links.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

// All that the next round depends on, besides the draft.
struct Course {
  std::size_t rounds = 0;
  std::size_t leaf_rounds = 0;
  std::size_t degree = 0;
  double missed = 1;
  double missed_before = 1;
  bool reached = false;
};

struct SavedRound {
  Course course;
  Links links;
  Draft::State draft;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(course, links, draft);
  }
};

class Descent {
 public:
  Descent(Draft& draft, Shard& shard, const SearchRequest& request)
      : draft_(draft),
        request_(request),
        shards_{&shard},
        wanted_(std::min(shard.setting().goal.count, draft.total())),
        sample_(draft.transport(), shards_, shard.setting().goal, request.recall.value_or(kUsualRecall),
                request.seed, RecallSample::Use::kCalibration) {
    course.degree = static_cast<std::size_t>(std::max(8.0, 2.5 * std::sqrt(static_cast<double>(wanted_))));
  }

  void run_round() {
    const double left = course.missed / course.missed_before;
    if (course.rounds > 1 && left > 0.6) course.degree += course.degree / 2;
    if (course.rounds == 0 || (course.rounds > 1 && left > 0.85)) {
      compare_within_leaves(draft_, {std::max<std::size_t>(64, wanted_), 4}, request_.index, request_.seed,
                            course.leaf_rounds++);
    } else {
      links.follow(draft_);
    }
    links.renew(draft_, course.degree);
    ++course.rounds;
    const Accuracy accuracy = sample_.judge(draft_.answers_of(sample_.points()));
    course.missed_before = std::exchange(course.missed, std::max(1 - accuracy.recall(), 1e-6));
    const std::optional<double> given = given_effort(request_.index);
    course.reached = given ? static_cast<double>(course.rounds) >= *given : sample_.reaches_target(accuracy);
  }

  Course course;
  Links links;

 private:
  Draft& draft_;
  const SearchRequest& request_;
  std::array<Shard*, 1> shards_;
  std::size_t wanted_;
  RecallSample sample_;
};

// Counted cycles for each point, so far and for a scan.
std::pair<double, double> spent_and_scan(const Draft& draft) {
  const double pair_cycles = draft.size() == 0 ? 0 : draft.queries().space().cycles_per_pair();
  const auto points = static_cast<double>(draft.total());
  std::pair<double, double> all;
  for (const auto& [cycles, each] : gather_all(draft.transport(), std::pair(draft.work.cycles, pair_cycles)))
    all = {all.first + cycles / points, std::max(all.second, each * points)};
  return all;
}

}  // namespace

DescentOutcome descend(Draft& draft, Shard& shard, const SearchRequest& request, double budget,
                       RoundKeeper* keeper, const std::function<void(double)>& report) {
  if (request.recall == 1 || draft.total() == 0) return {0, false};
  Descent descent(draft, shard, request);
  Course& course = descent.course;
  if (const std::optional<Bytes> bytes = keeper != nullptr ? keeper->restore_round() : std::nullopt) {
    auto saved = from_wire<SavedRound>(*bytes);
    course = saved.course;
    descent.links = std::move(saved.links);
    draft.restore(saved.draft);
  }
  const double may_miss = 1 - request.recall.value_or(kUsualRecall);
  while (!course.reached) {
    const auto [spent, scan] = spent_and_scan(draft);
    const bool hopeless = spent > std::min(budget, 2 * scan + 1e5) || course.missed <= 1e-6;
    if (hopeless && !given_effort(request.index)) break;
    report(std::clamp(std::log(course.missed) / std::log(may_miss), 0.0, 1.0));
    descent.run_round();
    if (keeper != nullptr)
      keeper->end_round([&] { return to_wire(SavedRound{course, descent.links, draft.state()}); });
  }
  return {course.rounds, course.reached};
}

}  // namespace rankcover
