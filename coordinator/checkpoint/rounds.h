// How a search that works in rounds, and finishes no row before the last, takes part in a checkpoint.
#pragma once

#include <functional>
#include <optional>

#include "src/core/buffer.h"

namespace rankcover {

// Both members are collective, and must not be called inside agree().
class RoundKeeper {
 public:
  virtual ~RoundKeeper() = default;

  // What this rank gave when a round was last saved. Either all ranks get theirs, from one round, or none.
  [[nodiscard]] virtual std::optional<Bytes> restore_round() = 0;
  // Calls `state` and saves its bytes only if a checkpoint is due, or the job was asked to stop. In that case
  // it then throws on all ranks.
  virtual void end_round(const std::function<Bytes()>& state) = 0;
};

}  // namespace rankcover
