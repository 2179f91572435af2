// Many ranks as threads of one process. They run one at a time, and count what a network would carry.
#pragma once

#include <functional>

#include "coordinator/transport.h"

namespace rankcover {

// What one rank has done since it last asked.
struct Tally {
  double cpu_seconds = 0;  // Outside the transport.
  std::uint64_t reductions = 0;
  std::uint64_t gathers = 0;
  std::uint64_t exchanges = 0;
  std::uint64_t gathered_bytes = 0;
  // Between pairs of ranks.
  std::uint64_t messages = 0;  // Sent and received.
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
};

class CountingTransport : public Transport {
 public:
  virtual Tally take_tally() = 0;
};

void run_as_threads(std::size_t ranks, const std::function<void(CountingTransport&)>& run);

}  // namespace rankcover
