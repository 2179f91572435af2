// Letting the caller of a long computation end it.
#pragma once

#include <chrono>
#include <functional>

namespace rankcover {

// While it lives, its thread calls `poll` about ten times a second, which may throw.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<void()> poll);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  void poll_if_due();

 private:
  std::function<void()> poll_;
  std::chrono::steady_clock::time_point due_;
  InterruptScope* outer_;
};

// parallel_for() calls it before each task. A task that may take long calls it too.
void poll_for_interrupt();

}  // namespace rankcover
