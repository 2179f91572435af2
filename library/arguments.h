// From the caller's rows and options to the engine's.
#pragma once

#include "coordinator/loading.h"
#include "coordinator/search_request.h"
#include "library/team.h"
#include "src/io/input/memory.h"

namespace rankcover {

[[nodiscard]] SearchRequest request_of(const Options& options, Reach reach);

// The rest are collective.

// Copies or borrows the rows, and numbers them across the ranks. Objects must be of the distance's type.
[[nodiscard]] LoadedData adopt_rows(Transport& transport, const Rows& rows, const std::string& name,
                                    const std::optional<Distance>& distance,
                                    Keeping keeping = Keeping::kCopy);

// Ranks that made different calls would wait for each other forever. `call` has any further arguments.
void check_same_call(Transport& transport, const std::string& call, const SearchRequest& request = {});

}  // namespace rankcover
