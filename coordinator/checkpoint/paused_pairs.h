// Comparing each pair once, with pauses. That finishes no row before the end, so what is saved is the lists
// so far and the place in the order of pairs, which mean something only to the same shards.
#pragma once

#include "coordinator/checkpoint/slicer.h"
#include "coordinator/graph_search.h"

namespace rankcover {

// Collective, like answer(). Every shard has chosen to compare each pair once, or is empty.
class PausedPairs {
 public:
  PausedPairs(Transport& transport, Shard& shard, Checkpoint& checkpoint);

  // Whether the checkpoint held this search's state.
  [[nodiscard]] bool resumed() const { return resumed_; }
  [[nodiscard]] Answers answer(const StepReport& report);

 private:
  struct State {
    std::uint64_t layout = 0;
    std::size_t next_round = 0;
    bool home_finished = false;
    double sent = 0;  // The fraction of the points that have been to the other shards.
    NeighborLists lists;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(layout, next_round, home_finished, sent, lists);
    }
  };

  [[nodiscard]] std::uint64_t hash_layout() const;
  void compare_at_home(const StepReport& report);
  void end_round();

  Transport& transport_;
  Shard& shard_;
  Checkpoint& checkpoint_;
  Answers answers_;
  State state_;  // Without its lists, which are in the answers.
  bool resumed_ = false;
};

}  // namespace rankcover
