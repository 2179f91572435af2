// The transport over MPI.
#pragma once

#include <mpi.h>

#include "coordinator/transport.h"

namespace rankcover {

// Works on a duplicate of the communicator, and must be destroyed before MPI is finalised. MPI counts are
// `int`, so longer messages travel in pieces of `piece_bytes`.
[[nodiscard]] std::unique_ptr<Transport> make_mpi_transport(MPI_Comm communicator,
                                                            std::size_t piece_bytes = std::size_t{1} << 30);

}  // namespace rankcover
