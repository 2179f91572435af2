// A graph search that takes up a checkpoint's work, and adds its own to it.
#pragma once

#include "coordinator/checkpoint/slicer.h"
#include "coordinator/graph_search.h"
#include "coordinator/passes.h"

namespace rankcover {

// Collective.
class ResumableSearch {
 public:
  ResumableSearch(Transport& transport, GraphSearch& search, bool exact, Checkpoint& checkpoint,
                  JobObserver& observer);

  // The answers of a pass's rows.
  [[nodiscard]] Answers answer(const Pass& pass, const StepReport& report);
  // To be called now and then while those answers are written. They are saved only once that is due, or else
  // before they make way for the next pass's.
  void save_if_due(const Answers& answers, bool forced = false);

  [[nodiscard]] std::uint64_t resumed_rows() const { return resumed_rows_; }

 private:
  // Returns the number of rows, on all ranks, that are restored and that remain.
  std::pair<std::uint64_t, std::uint64_t> restore(Answers& answers, std::span<std::uint8_t> pending);
  std::optional<Answers> answer_by_pairs(bool some_restored, const StepReport& report);
  void keep(Answers& answers, Answers&& found, std::span<const std::uint8_t> marks);

  Transport& transport_;
  GraphSearch& search_;
  Shard& shard_;
  bool exact_;
  Checkpoint& checkpoint_;
  JobObserver& observer_;
  Slicer slicer_;
  std::optional<RecordWriter> writer_;
  std::chrono::steady_clock::time_point synced_at_ = std::chrono::steady_clock::now();
  Pass pass_;
  std::vector<std::uint8_t> unsaved_;  // Marks of finished points, or empty if there are none.
  std::uint64_t resumed_rows_ = 0;
};

}  // namespace rankcover
