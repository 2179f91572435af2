#include "src/core/interrupt.h"

#include <utility>

namespace rankcover {
namespace {

constexpr std::chrono::milliseconds kPollInterval{100};

thread_local Interrupter* heeded = nullptr;

}  // namespace

Interrupter::Interrupter(std::function<void()> poll)
    : poll_(std::move(poll)), due_(std::chrono::steady_clock::now() + kPollInterval) {}

void Interrupter::check() {
  if (interrupted_) std::rethrow_exception(cause_);
  if (std::this_thread::get_id() != owner_ || std::chrono::steady_clock::now() < due_) return;
  try {
    poll_();
  } catch (...) {
    cause_ = std::current_exception();
    interrupted_ = true;
    throw;
  }
  due_ = std::chrono::steady_clock::now() + kPollInterval;
}

InterruptScope::InterruptScope(Interrupter* interrupter) : outer_(std::exchange(heeded, interrupter)) {}

InterruptScope::~InterruptScope() { heeded = outer_; }

Interrupter* InterruptScope::current() { return heeded; }

void check_for_interrupt() {
  if (heeded != nullptr) heeded->check();
}

}  // namespace rankcover
