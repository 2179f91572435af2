// Giving each rank a compact region of the data, with an equal share of the rows.
#pragma once

#include "coordinator/plan.h"

namespace rankcover {

// Collective. Where regions would prune nothing and the shares are already even, rows stay put.
[[nodiscard]] OwnedRows partition(Transport& transport, const Plan& plan, OwnedRows rows);

}  // namespace rankcover
