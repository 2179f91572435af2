#include "launch/progress.h"

#include <fmt/chrono.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <utility>

#include "launch/cleanup.h"

namespace rankcover {
namespace {

std::tm local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_r(&now, &parts);
  return parts;
}

bool is_wide_terminal(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col >= 70;
}

// mpirun never gives stderr a terminal. It always gives stdout one, which has a width only if its own is
// real.
std::FILE* find_terminal() {
  if (is_wide_terminal(stderr)) return stderr;
  return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr && is_wide_terminal(stdout) ? stdout : nullptr;
}

template <class Duration>
double in_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace

Progress::Progress(bool shown) : shown_(shown), terminal_(find_terminal()) {}

void Progress::begin_phase(std::string_view phase) {
  const Clock::time_point now = Clock::now();
  if (!phase_.empty()) {
    seconds_[phase_] += in_seconds(now - phase_began_);
    seconds_["total"] += in_seconds(now - phase_began_);
  }
  phase_ = phase;
  phase_began_ = now;
}

void Progress::progress(std::string_view step, double fraction) {
  if (!shown_) return;
  const Clock::time_point now = Clock::now();
  const auto [began, first_fraction] = steps_.try_emplace(std::string(step), now, fraction).first->second;
  const double bar_pause = bar_drawn_ ? 0.1 : 0.4;
  if (fraction <= first_fraction || in_seconds(now - last_shown_) < (terminal_ != nullptr ? bar_pause : 5))
    return;
  last_shown_ = now;
  const double left = std::ceil(in_seconds(now - began) * (1 - fraction) / (fraction - first_fraction));
  const std::string state = fmt::format("{:3.0f}%, {:.0f} s left", 100 * fraction, left);
  if (terminal_ == nullptr) {
    fmt::print(stderr, "{:%F %T} {} {}\n", local_time(), step, state);
    return;
  }
  fmt::print(terminal_, "\r\033[K{:<20} [{:<24}] {}", step,
             std::string(static_cast<std::size_t>(24 * fraction), '#'), state);
  std::fflush(terminal_);
  bar_drawn_ = true;
}

void Progress::note(std::string_view text) {
  if (!shown_) return;
  erase_bar();
  fmt::print(stderr, "{:%F %T} {}\n", local_time(), text);
}

void Progress::hidden_files(const std::vector<std::filesystem::path>& files) { remove_on_signal(files); }

std::map<std::string, double> Progress::finish() {
  begin_phase("");
  erase_bar();
  return seconds_;
}

void Progress::erase_bar() {
  if (!std::exchange(bar_drawn_, false)) return;
  std::fputs("\r\033[K", terminal_);
  std::fflush(terminal_);
}

}  // namespace rankcover
