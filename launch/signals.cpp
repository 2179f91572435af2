#include "launch/signals.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "launch/cleanup.h"

namespace rankcover {
namespace {

struct Crash {
  int signal;
  const char* name;
  std::string line{};  // Made beforehand, since a handler may not allocate.
};

std::array<Crash, 5> crashes{
    {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"}, {SIGILL, "SIGILL"}, {SIGFPE, "SIGFPE"}, {SIGABRT, "SIGABRT"}}};
std::atomic<bool> stop_signalled = false;

void report_crash(int signal) {
  for (const Crash& crash : crashes) {
    if (crash.signal == signal && write(STDERR_FILENO, crash.line.data(), crash.line.size()) < 0) break;
  }
  remove_registered_files();
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

void catch_signals() {
  std::signal(SIGUSR1, [](int) { stop_signalled = true; });
  report_crashes_as("rankcover: ");
  for (const Crash& crash : crashes) {
    // A sanitizer's own report says more.
    struct sigaction before {};
    sigaction(crash.signal, nullptr, &before);
    if (before.sa_handler == SIG_DFL) std::signal(crash.signal, report_crash);
  }
}

bool stop_requested() { return stop_signalled; }

void report_crashes_as(const std::string& start) {
  for (Crash& crash : crashes) crash.line = start + "crashed with " + crash.name + "\n";
}

}  // namespace rankcover
