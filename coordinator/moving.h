// Sending rows to the ranks that are to own them.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

// Collective. All ranks' points are of one kind and width. Returns this rank's rows by ascending id.
[[nodiscard]] OwnedRows move_rows(Transport& transport, OwnedRows rows,
                                  std::span<const std::uint32_t> owners);

}  // namespace rankcover
