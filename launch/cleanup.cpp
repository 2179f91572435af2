#include "launch/cleanup.h"

#include <unistd.h>

#include <csignal>

namespace rankcover {
namespace {

// Filled before any handler can run, and never changed after.
std::vector<std::filesystem::path> registered_files;

void remove_and_die(int signal) {
  remove_registered_files();
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

void remove_on_signal(const std::vector<std::filesystem::path>& files) {
  registered_files = files;
  struct sigaction action {};
  action.sa_handler = remove_and_die;

  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up stays ignored.
    struct sigaction before {};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void remove_registered_files() {
  for (const std::filesystem::path& file : registered_files) unlink(file.c_str());
}

}  // namespace rankcover
