// Sharing a host's cores and memory among the ranks on it.
#pragma once

#include "coordinator/transport.h"

namespace rankcover {

struct HostShare {
  std::size_t threads;
  std::uint64_t memory_bytes;
  bool memory_reserved = false;  // By --memory or by SLURM.
};

// Collective. A core counts in equal parts for the ranks that may run on it.
[[nodiscard]] HostShare share_host(Transport& transport, std::optional<std::uint64_t> asked_memory);

}  // namespace rankcover
