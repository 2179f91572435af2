// Completing home answers from the other shards that lie within their bounds.
#pragma once

#include <functional>

#include "coordinator/errands.h"
#include "coordinator/transport.h"

namespace rankcover {

class Router {
 public:
  // Collective: ranks trade their shards' summaries.
  Router(Transport& transport, Shard& shard);

  // Collective. Sends the points that `wanted` marks, or all if it is empty, to the shards in reach, merges
  // the replies, and serves the other ranks' queries meanwhile. `all_go` promises that every point goes
  // exactly once, in this call or in others with the same answers, which lets shards meet.
  void complete(Answers& answers, std::span<const std::uint8_t> wanted, bool all_go,
                const std::function<void(double)>& report);

 private:
  Transport& transport_;
  Shard& shard_;
  ShardMap map_;
};

}  // namespace rankcover
