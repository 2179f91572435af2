#include "src/core/parallel.h"

#include <omp.h>

#include <atomic>
#include <exception>

#include "src/core/interrupt.h"

namespace rankcover {

std::size_t thread_count() { return static_cast<std::size_t>(omp_get_max_threads()); }

std::size_t thread_number() { return static_cast<std::size_t>(omp_get_thread_num()); }

void parallel_for(std::size_t tasks, const std::function<void(std::size_t)>& run) {
  if (tasks <= 1 || omp_in_parallel() != 0) {
    for (std::size_t task = 0; task < tasks; ++task) {
      poll_for_interrupt();
      run(task);
    }
    return;
  }
  std::atomic<std::size_t> first_failed = tasks;
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (std::size_t task = 0; task < tasks; ++task) {
    if (task > first_failed) continue;
    try {
      poll_for_interrupt();
      run(task);
    } catch (...) {
#pragma omp critical(rankcover_parallel_failure)
      if (task < first_failed) {
        first_failed = task;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rankcover
