#include "coordinator/host.h"

#include <fmt/format.h>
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

// The least allowance of this process's cgroup and those above it. Unlimited reads as "max", or as a huge
// number. Version 2 has no controllers in its line.
double cgroup_limit(const std::string& controller, const char* file) {
  double least = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (controllers != controller) continue;
    for (group += '/'; !group.empty(); group.pop_back()) {
      if (group.back() != '/') continue;
      std::ifstream stream(fmt::format("/sys/fs/cgroup/{}{}{}", controller, group, file));
      double limit = 0;
      double period = 0;
      if (stream >> limit) least = std::min(least, stream >> period ? limit / period : limit);
    }
  }
  return least;
}

// SLURM writes 0 for no limit.
double slurm_number(const char* name) {
  const char* text = std::getenv(name);
  const double number = text != nullptr ? std::strtod(text, nullptr) : 0;
  return number > 0 ? number : HUGE_VAL;
}

}  // namespace

HostShare share_host(Transport& transport, std::optional<std::uint64_t> asked_memory) {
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
  const double allocated_cores = slurm_number("SLURM_CPUS_ON_NODE");
  cores = std::min({cores, std::ceil(cgroup_limit("", "cpu.max")) / ranks, allocated_cores / ranks,
                    static_cast<double>(thread_count())});
  const double allocated = 0x1p20 * std::min(slurm_number("SLURM_MEM_PER_NODE"),
                                             slurm_number("SLURM_MEM_PER_CPU") * allocated_cores);
  const double memory =
      std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), allocated,
                cgroup_limit("", "memory.max"), cgroup_limit("memory", "memory.limit_in_bytes")});
  return {.threads = std::max<std::size_t>(1, static_cast<std::size_t>(cores + 1e-6)),
          .memory_bytes = asked_memory.value_or(static_cast<std::uint64_t>(memory / ranks)),
          .memory_reserved = asked_memory || allocated != HUGE_VAL};
}

}  // namespace rankcover
