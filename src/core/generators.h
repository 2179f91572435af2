// Generated data. A row depends only on the seed and its own number, so batches can be made in any order.
#pragma once

#include "src/core/points.h"

namespace rankcover {

inline constexpr std::size_t kPokerColumns = 10;

// Five different cards a row, each as a suit from 1 to 4 and a rank from 1 to 13, in the order dealt.
[[nodiscard]] Points deal_poker_hands(std::uint64_t seed, std::uint64_t first, std::size_t count);

// Float32 rows from 100 Gaussian clusters, with centres in a cube of side 100 and deviations from 0.5 to 3.
[[nodiscard]] Points draw_blobs(std::uint64_t seed, std::size_t columns, std::uint64_t first,
                                std::size_t count);

}  // namespace rankcover
