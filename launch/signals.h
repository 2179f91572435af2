// SIGUSR1, which asks a job to save its work and stop, and crashes.
#pragma once

#include <string>

namespace rankcover {

// Call it first, or an early SIGUSR1 would kill the process and MPI would claim the crashes.
void catch_signals();
[[nodiscard]] bool stop_requested();

// How the line that reports a crash starts. Call it before any thread starts.
void report_crashes_as(const std::string& start);

}  // namespace rankcover
