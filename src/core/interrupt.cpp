#include "src/core/interrupt.h"

#include <utility>

namespace rankcover {
namespace {

constexpr std::chrono::milliseconds kPollInterval{100};

thread_local InterruptScope* innermost_scope = nullptr;

}  // namespace

InterruptScope::InterruptScope(std::function<void()> poll)
    : poll_(std::move(poll)),
      due_(std::chrono::steady_clock::now() + kPollInterval),
      outer_(std::exchange(innermost_scope, poll_ ? this : nullptr)) {}

InterruptScope::~InterruptScope() { innermost_scope = outer_; }

void InterruptScope::poll_if_due() {
  if (std::chrono::steady_clock::now() < due_) return;
  poll_();
  due_ = std::chrono::steady_clock::now() + kPollInterval;
}

void poll_for_interrupt() {
  if (innermost_scope != nullptr) innermost_scope->poll_if_due();
}

}  // namespace rankcover
