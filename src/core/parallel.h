// Loops over the process's OpenMP threads that let an exception out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace rankcover {

[[nodiscard]] std::size_t thread_count();
// Which of the thread_count() threads is calling, for indexing per-thread scratch.
[[nodiscard]] std::size_t thread_number();

// Runs the tasks in any order. If some throw, the exception of the lowest-numbered one is rethrown, so an
// error does not depend on the thread count.
void parallel_for(std::size_t tasks, const std::function<void(std::size_t)>& run);

// Runs `run(begin, end)` over [0, count) in pieces of `grain`.
template <class Run>
void parallel_ranges(std::size_t count, std::size_t grain, const Run& run) {
  parallel_for((count + grain - 1) / grain,
               [&](std::size_t piece) { run(piece * grain, std::min(count, (piece + 1) * grain)); });
}

}  // namespace rankcover
