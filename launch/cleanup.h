// Removing half-written files when the process ends without unwinding: by a signal, or by aborting the job.
#pragma once

#include <filesystem>
#include <vector>

namespace rankcover {

// Call at most once.
void remove_on_signal(const std::vector<std::filesystem::path>& files);
void remove_registered_files();

}  // namespace rankcover
