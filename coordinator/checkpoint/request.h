// Where and when a job saves its work.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace rankcover {

// Names and values.
using Settings = std::vector<std::pair<std::string, std::string>>;

struct CheckpointRequest {
  std::filesystem::path folder;  // Empty if nothing is to be saved.
  double every_seconds = 300;
  // All but the input that the result depends on. A checkpoint that was made with others is refused.
  Settings settings;
  // Asked now and then. If it says yes on any rank, the job saves its work and stops.
  std::function<bool()> stop_requested = [] { return false; };
};

}  // namespace rankcover
