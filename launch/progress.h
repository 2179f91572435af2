// Timing a job's phases, and showing long ones: a bar on a terminal, plain lines in a log.
#pragma once

#include <chrono>
#include <cstdio>
#include <map>

#include "coordinator/job.h"

namespace rankcover {

class Progress final : public JobObserver {
 public:
  explicit Progress(bool shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override { erase_bar(); }

  void begin_phase(std::string_view phase) override;
  void progress(std::string_view step, double fraction) override;
  void note(std::string_view text) override;
  void hidden_files(const std::vector<std::filesystem::path>& files) override;

  // Ends the last phase. Returns the seconds of each, and their "total".
  std::map<std::string, double> finish();

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();

  bool shown_;
  std::FILE* terminal_;  // Null in a log.
  bool bar_drawn_ = false;
  std::string phase_;
  std::map<std::string, double> seconds_;
  Clock::time_point phase_began_;
  Clock::time_point last_shown_ = Clock::now();
  // When each step was first heard of, and how far it was then.
  std::map<std::string, std::pair<Clock::time_point, double>, std::less<>> steps_;
};

}  // namespace rankcover
