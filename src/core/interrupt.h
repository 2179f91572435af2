// Letting the caller of a long computation end it.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>

namespace rankcover {

// Calls `poll` about ten times a second, on the thread that made it. Once that has thrown, every thread that
// checks throws the same.
class Interrupter {
 public:
  explicit Interrupter(std::function<void()> poll);

  void check();

 private:
  std::function<void()> poll_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point due_;
  std::exception_ptr cause_;
  std::atomic<bool> interrupted_ = false;
};

// While it lives, this thread and its parallel loops heed the interrupter, which may be null.
class InterruptScope {
 public:
  explicit InterruptScope(Interrupter* interrupter);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  [[nodiscard]] static Interrupter* current();

 private:
  Interrupter* outer_;
};

// parallel_for() calls it before each task. A task that may take long calls it too.
void check_for_interrupt();

}  // namespace rankcover
