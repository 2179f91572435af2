#include "coordinator/checkpoint/paused_pairs.h"

#include "src/index/search.h"

namespace rankcover {

PausedPairs::PausedPairs(Transport& transport, Shard& shard, Checkpoint& checkpoint)
    : transport_(transport), shard_(shard), checkpoint_(checkpoint), answers_(no_answers(shard)) {
  state_.layout = hash_layout();
  state_.home_finished = shard.points().size() == 0;
  const std::optional<Bytes> bytes = checkpoint.restore_round();
  if (!bytes) return;
  auto saved = from_wire<State>(*bytes);
  resumed_ = on_all_ranks(transport, saved.layout == state_.layout);
  if (!resumed_) return;
  const NeighborLists lists = std::exchange(saved.lists, {});
  for (std::size_t point = 0; point < lists.size(); ++point) answers_.set(point, lists[point]);
  state_ = std::move(saved);
}

// Another kind of processor may have chosen other tiles.
std::uint64_t PausedPairs::hash_layout() const {
  std::uint64_t hash = shard_.can_meet() ? 1 : 0;
  for (const Id id : shard_.ids()) hash = scramble(hash + id);
  for (std::size_t group = 0; group < shard_.groups().size(); ++group) {
    for (const Row point : shard_.groups()[group]) hash = scramble(hash + point) + group;
  }
  return hash;
}

void PausedPairs::end_round() {
  checkpoint_.end_round([&] {
    State state = state_;
    state.lists = answers_.lists();
    return to_wire(state);
  });
}

void PausedPairs::compare_at_home(const StepReport& report) {
  PairRounds rounds{.bound = [&](Row point) { return answers_.bound(point).distance; },
                    .pause = [&] { return checkpoint_.due_here(); },
                    .next = state_.next_round};
  const auto deliver = [&](std::span<const Row> points, NeighborLists& found) {
    shard_.identify(found);
    for (std::size_t i = 0; i < points.size(); ++i) {
      answers_.size_of(points[i]) == 0 ? answers_.set(points[i], found[i])
                                       : answers_.merge(points[i], found[i]);
    }
  };
  shard_.count(search_pairs_once({*shard_.chosen().space, *shard_.chosen().index, shard_.setting().goal,
                                  deliver, [&](double fraction) { report("searching", fraction); }},
                                 &rounds));
  state_.next_round = rounds.next;
  state_.home_finished = rounds.finished;
}

Answers PausedPairs::answer(const StepReport& report) {
  while (!on_all_ranks(transport_, state_.home_finished)) {
    if (!state_.home_finished) compare_at_home(report);
    end_round();
  }
  if (transport_.size() == 1) return std::move(answers_);
  Router router(transport_, shard_);
  Slicer(transport_, shard_, checkpoint_)
      .run(
          std::vector<std::uint8_t>(shard_.points().size(), 1), state_.sent,
          [&](const Slice& slice) {
            router.complete(answers_, slice.marks, true,
                            [&](double fraction) { report("asking other shards", slice.overall(fraction)); });
          },
          [&](const Slice& slice) {
            state_.sent = slice.to;
            end_round();
          });
  return std::move(answers_);
}

}  // namespace rankcover
