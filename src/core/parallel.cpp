#include "src/core/parallel.h"

#include <omp.h>

#include <atomic>
#include <exception>

#include "src/core/interrupt.h"

namespace rankcover {
namespace {

// Only the first thread may poll, and the others' last tasks may be long.
void poll_until_all_finish(Interrupter& interrupter, const std::atomic<int>& finished_threads) {
  const auto began = std::chrono::steady_clock::now();
  while (finished_threads < omp_get_num_threads()) {
    interrupter.check();
    const auto waited = std::chrono::steady_clock::now() - began;
    if (waited < std::chrono::milliseconds(2)) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(
          std::min<std::chrono::nanoseconds>(waited / 32, std::chrono::milliseconds(10)));
    }
  }
}

}  // namespace

std::size_t thread_count() { return static_cast<std::size_t>(omp_get_max_threads()); }

std::size_t thread_number() { return static_cast<std::size_t>(omp_get_thread_num()); }

void parallel_for(std::size_t tasks, const std::function<void(std::size_t)>& run) {
  if (tasks <= 1 || omp_in_parallel() != 0) {
    for (std::size_t task = 0; task < tasks; ++task) {
      check_for_interrupt();
      run(task);
    }
    return;
  }
  std::atomic<std::size_t> first_failed = tasks;
  std::exception_ptr failure;
  const auto attempt = [&](std::size_t task, const auto& step) {
    try {
      step();
    } catch (...) {
#pragma omp critical(rankcover_parallel_failure)
      if (!failure || task < first_failed) {
        first_failed = task;
        failure = std::current_exception();
      }
    }
  };
  Interrupter* const interrupter = InterruptScope::current();
  std::atomic<int> finished_threads = 0;
#pragma omp parallel
  {
    const InterruptScope scope(interrupter);
#pragma omp for schedule(dynamic) nowait
    for (std::size_t task = 0; task < tasks; ++task) {
      if (task > first_failed) continue;
      attempt(task, [&] {
        check_for_interrupt();
        run(task);
      });
    }
    ++finished_threads;
    if (interrupter != nullptr && omp_get_thread_num() == 0)
      attempt(tasks, [&] { poll_until_all_finish(*interrupter, finished_threads); });
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rankcover
