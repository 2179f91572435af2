// A round of overlapping leaves: each point joins those of its few nearest random leaders, and meets all
// their other members.
#pragma once

#include "coordinator/descent/draft.h"

namespace rankcover {

// Ranks share leaders within a team of about this size, which bounds their number.
inline constexpr std::size_t kTeam = 16;

struct LeafShape {
  std::size_t points_per_leader;
  std::size_t fan_out;
  bool alike_leaders = false;  // Whether to take only leaders that are about equally central.
};

// Collective. `spec` may say whether to use sketches. Returns whether a few leaders drew a crowd.
bool compare_within_leaves(Draft& draft, LeafShape shape, const Spec& spec, std::uint64_t seed,
                           std::size_t round);

}  // namespace rankcover
