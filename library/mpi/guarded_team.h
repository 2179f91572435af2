// Ranks that fail together, wherever one of them fails. A library may not abort, as the program does.
#pragma once

#include <mpi.h>

#include "library/team.h"

namespace rankcover {

// Collective. Works on duplicates of the communicator.
[[nodiscard]] std::unique_ptr<Team> make_guarded_team(MPI_Comm communicator);

}  // namespace rankcover
