#include "coordinator/checkpoint/resumable_search.h"

#include <fmt/format.h>

#include "coordinator/checkpoint/paused_pairs.h"
#include "coordinator/checkpoint/saved_rows.h"
#include "src/core/parallel.h"

namespace rankcover {

ResumableSearch::ResumableSearch(Transport& transport, GraphSearch& search, bool exact,
                                 Checkpoint& checkpoint, JobObserver& observer)
    : transport_(transport),
      search_(search),
      shard_(search.shard()),
      exact_(exact),
      checkpoint_(checkpoint),
      observer_(observer),
      slicer_(transport, shard_, checkpoint) {}

Answers ResumableSearch::answer(const Pass& pass, const StepReport& report) {
  // An approximate search may do most of its work, and change its groups, when it is first asked anything.
  if (!exact_ && pass.begin == 0) {
    checkpoint_.restart_clock();
    static_cast<void>(search_.answer(std::vector<std::uint8_t>(shard_.points().size()), false, report));
  }
  pass_ = pass;
  std::vector<std::uint8_t> pending = shard_.points_between(pass.begin, pass.end);
  pending.resize(shard_.points().size(), 1);
  Answers answers = no_answers(shard_);
  const auto [restored, remaining] = restore(answers, pending);
  if (exact_ || pass.begin != 0) checkpoint_.restart_clock();
  if (pass.whole && exact_ && remaining != 0) {
    if (std::optional<Answers> all = answer_by_pairs(restored != 0, report)) return std::move(*all);
  }
  resumed_rows_ += restored;
  if (restored != 0)
    observer_.note(fmt::format("resuming with {} finished rows of the first {}", resumed_rows_, pass.end));
  slicer_.run(
      pending, 0,
      [&](const Slice& slice) {
        const auto overall = [&](std::string_view step, double fraction) {
          report(step, slice.overall(fraction));
        };
        keep(answers, search_.answer(slice.marks, false, overall), slice.marks);
      },
      [&](const Slice&) { save_if_due(answers); });
  return answers;
}

std::pair<std::uint64_t, std::uint64_t> ResumableSearch::restore(Answers& answers,
                                                                 std::span<std::uint8_t> pending) {
  restore_rows(transport_, checkpoint_.earlier_row_files(), shard_, pass_.begin, pass_.end, answers, pending);
  std::array<std::uint64_t, 2> own{};
  for (auto [row, last] = shard_.rows_between(pass_.begin, pass_.end); row < last; ++row)
    ++own[pending[shard_.point_of(row)]];
  std::pair<std::uint64_t, std::uint64_t> all;
  for (const auto& [restored, remaining] : gather_all(transport_, own))
    all = {all.first + restored, all.second + remaining};
  return all;
}

std::optional<Answers> ResumableSearch::answer_by_pairs(bool some_restored, const StepReport& report) {
  const bool suits = shard_.chosen().pairs_once || shard_.points().size() == 0;
  if (!on_all_ranks(transport_, suits)) return std::nullopt;
  PausedPairs pairs(transport_, shard_, checkpoint_);
  if (pairs.resumed()) {
    observer_.note("resuming with the pairs compared so far");
  } else if (some_restored) {
    return std::nullopt;
  } else if (const std::size_t ranks = checkpoint_.ranks_of_last_round(); ranks != 0) {
    observer_.note(fmt::format(
        "searching anew: the checkpoint's pairs were compared on other shards, {} of them", ranks));
  }
  Answers answers = pairs.answer(report);
  unsaved_.assign(shard_.points().size(), 1);
  return answers;
}

void ResumableSearch::keep(Answers& answers, Answers&& found, std::span<const std::uint8_t> marks) {
  unsaved_.resize(marks.size());
  std::size_t neighbors = 0;
  for (std::size_t point = 0; point < marks.size(); ++point) {
    unsaved_[point] |= marks[point];
    neighbors += found.size_of(point);
  }
  // Each thread's storage ends in a part-used huge page, which many small slices must not add up.
  if (neighbors > thread_count() << 20) return answers.absorb(std::move(found));
  for (std::size_t point = 0; point < marks.size(); ++point) {
    if (marks[point] != 0) answers.set(point, found[point]);
  }
}

void ResumableSearch::save_if_due(const Answers& answers, bool forced) {
  const auto save = [&] {
    if (unsaved_.empty()) return;
    if (!writer_) writer_.emplace(checkpoint_.own_row_file());
    save_rows(*writer_, shard_, answers, std::exchange(unsaved_, {}), pass_.begin, pass_.end);
    writer_->flush();
    // Linux writes files back within this time by itself, and hurrying it takes the processor from the
    // search.
    const auto now = std::chrono::steady_clock::now();
    if (now - synced_at_ < std::chrono::seconds(30)) return;
    synced_at_ = now;
    writer_->start_sync();
  };
  try {
    checkpoint_.save_if_due([&] { agree(transport_, save); }, forced);
  } catch (const Suspended&) {
    agree(transport_, [&] {
      if (writer_) writer_->sync();
    });
    throw;
  }
}

}  // namespace rankcover
