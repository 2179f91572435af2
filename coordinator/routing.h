// Completing home answers from the other shards that lie within their bounds.
#pragma once

#include <functional>

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

class Router {
 public:
  // Collective: ranks trade their shards' summaries.
  Router(Transport& transport, Shard& shard);

  // Collective. Sends the points that `wanted` marks, or all if it is empty, to the shards in reach, merges the
  // replies, and serves the other ranks' queries meanwhile.
  void complete(Answers& answers, std::span<const std::uint8_t> wanted, const std::function<void(double)>& report);

 private:
  Transport& transport_;
  Shard& shard_;
  // Each shard's number of rows and its bounding box.
  std::vector<std::pair<std::size_t, std::vector<float>>> summaries_;
};

}  // namespace rankcover
