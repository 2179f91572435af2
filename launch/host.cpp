#include "launch/host.h"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cmath>
#include <fstream>

#include "coordinator/collectives.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

struct Seat {
  std::array<char, HOST_NAME_MAX + 1> host{};
  cpu_set_t cores{};
};

// A container's allowance, as cgroup v2 states it. Unlimited reads as "max".
double cgroup_limit(const char* file, bool per_period) {
  std::ifstream stream(std::string("/sys/fs/cgroup/") + file);
  double limit = 0;
  double period = 1;
  stream >> limit;
  if (per_period) stream >> period;
  return stream ? limit / period : HUGE_VAL;
}

}  // namespace

HostShare share_host(Transport& transport) {
  Seat own;
  gethostname(own.host.data(), own.host.size() - 1);
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  std::vector<Seat> seats = gather_all(transport, own);
  std::erase_if(seats, [&](const Seat& seat) { return seat.host != own.host; });
  const auto ranks = static_cast<double>(seats.size());

  double cores = 0;
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    const auto may_use = [&](const Seat& seat) { return CPU_ISSET(core, &seat.cores) != 0; };
    if (may_use(own)) cores += 1 / static_cast<double>(std::ranges::count_if(seats, may_use));
  }
  // OpenMP's own default honours OMP_NUM_THREADS.
  cores = std::min(
      {cores, std::ceil(cgroup_limit("cpu.max", true)) / ranks, static_cast<double>(thread_count())});
  const double memory = std::min(static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                                 cgroup_limit("memory.max", false));
  return {.threads = std::max<std::size_t>(1, static_cast<std::size_t>(cores + 1e-6)),
          .memory_bytes = static_cast<std::uint64_t>(memory / ranks)};
}

}  // namespace rankcover
