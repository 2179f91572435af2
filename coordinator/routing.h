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
  // the replies, and serves the other ranks' queries meanwhile.
  void complete(Answers& answers, std::span<const std::uint8_t> wanted, bool single_pass,
                const std::function<void(double)>& report);

  // Whether no shard can prune, so that they had better meet.
  [[nodiscard]] bool all_can_meet() const { return map_.all_can_meet(); }
  // Collective. Sends the points that `wanted` marks to meet the other shards. All answers gain from it, and
  // are complete once each point has gone exactly once.
  void meet(Answers& answers, std::span<const std::uint8_t> wanted,
            const std::function<void(double)>& report);

 private:
  Transport& transport_;
  Shard& shard_;
  ShardMap map_;
};

}  // namespace rankcover
