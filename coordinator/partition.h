// Giving each rank a compact region of the data, with an equal share of the rows or of their weights.
#pragma once

#include "coordinator/plan.h"

namespace rankcover {

// Whether compact regions would let shards prune each other.
[[nodiscard]] bool regions_prune(const Plan& plan);

// Collective. Where regions would prune nothing and the shares are already even, rows stay put.
[[nodiscard]] OwnedRows partition(Transport& transport, const Plan& plan, OwnedRows rows);

// Collective. There is a weight for each row.
[[nodiscard]] OwnedRows partition_by_weight(Transport& transport, const Plan& plan, OwnedRows rows,
                                            std::span<const float> weights);

// Which of `regions` compact regions, with equal shares of the plan's sample, holds each row.
[[nodiscard]] Buffer<std::uint32_t> regions_of(const Plan& plan, const OwnedRows& rows, std::size_t regions);

}  // namespace rankcover
