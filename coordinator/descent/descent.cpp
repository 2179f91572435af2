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
  std::size_t link_rounds = 0;  // Since the last leaves.
  bool crowded = false;         // In the first leaves.
  double missed = 1;            // The share of the sample's neighbours.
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
                request.seed, RecallSample::Use::kCalibration) {}

  void run_round() {
    links_are_next() ? follow_links() : draw_leaves();
    draft_.lists.settle_all();
    ++course.rounds;
    const Accuracy accuracy = sample_.judge(draft_.answers_of(sample_.points()));
    course.missed_before = std::exchange(course.missed, 1 - accuracy.recall());
    const std::optional<double> given = given_effort(request_.index);
    course.reached = given ? static_cast<double>(course.rounds) >= *given
                           : 1 - sample_.assured_recall(accuracy) <= may_miss();
  }

  [[nodiscard]] double may_miss() const { return 1 - request_.recall.value_or(kUsualRecall); }

  Course course;
  Links links;

 private:
  // Links spread what leaves found. A second round of them is cheap but gains little, so it serves only to
  // close a small gap.
  [[nodiscard]] bool links_are_next() const {
    if (course.link_rounds == 0) return course.leaf_rounds != 0;
    // Between teams, leaves only sow a few edges, and links must do the rest.
    const bool joining = draft_.transport().size() > kTeam && course.leaf_rounds > 1;
    if (joining && course.missed < 0.9 * course.missed_before) return true;
    return course.link_rounds == 1 && course.missed < 1.2 * may_miss();
  }

  void follow_links() {
    const double degree = std::max(8.0, 2 * std::sqrt(static_cast<double>(wanted_))) *
                          (course.missed > 0.12 || may_miss() < 0.02 || course.leaf_rounds > 1 ? 1.5 : 1);
    links.follow(draft_, static_cast<std::size_t>(degree) + course.leaf_rounds / 3 * 4);
    ++course.link_rounds;
  }

  // On data that leaves suit, each further leader about halves the misses.
  [[nodiscard]] std::size_t fan_out() const {
    const double leaders = std::round(1.7 - std::log2(may_miss()));
    return static_cast<std::size_t>(std::clamp(leaders, 4.0, course.leaf_rounds == 1 ? 8.0 : 6.0));
  }

  // Data that needs many rounds is better served by larger leaves. Where central leaders draw crowds, every
  // other round does without them: the two kinds find different neighbours.
  void draw_leaves() {
    const std::size_t round = course.leaf_rounds++;
    const LeafShape shape{.points_per_leader = std::max<std::size_t>(32, wanted_ * 2 / 3) *
                                               std::min<std::size_t>(round + 1, 16),
                          .fan_out = fan_out(),
                          .alike_leaders = course.crowded && round % 2 == 1};
    const bool crowded = compare_within_leaves(draft_, shape, request_.index, request_.seed, round);
    if (round == 0) course.crowded = crowded;
    course.link_rounds = 0;
  }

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
  // In a small set, the visits of a few rounds cost more than any scan.
  const double overhead = 5e4 * static_cast<double>(std::min<std::size_t>(draft.transport().size(), kTeam));
  while (!course.reached) {
    const auto [spent, scan] = spent_and_scan(draft);
    // Rounds gain less and less, so this is a hopeful forecast.
    const double forecast =
        course.rounds < 2
            ? spent
            : spent * std::max(1.0, std::log(descent.may_miss()) / std::log(std::min(course.missed, 0.99)));
    const bool hopeless = forecast > budget || spent > 2 * scan + overhead || course.missed == 0;
    if (hopeless && !given_effort(request.index)) break;
    report(std::clamp(std::log(course.missed) / std::log(descent.may_miss()), 0.0, 1.0));
    descent.run_round();
    if (keeper != nullptr)
      keeper->end_round([&] { return to_wire(SavedRound{course, descent.links, draft.state()}); });
  }
  return {course.rounds, course.reached};
}

}  // namespace rankcover
