// Nearest neighbours of rows that are spread over a communicator. Link with rankcover::mpi.
//
// Every rank of the communicator makes the same call with the same options, brings its own rows, perhaps
// none, and gets their results. Ids run on from each rank's rows to the next's.
//
// The caller starts and ends MPI, with MPI_THREAD_FUNNELED or more if there are threads. The library talks on
// duplicates of the communicator, from the calling thread only, and never aborts or handles a signal.
#pragma once

#include <mpi.h>

#include "rankcover/rankcover.h"

namespace rankcover {
inline namespace v0 {
namespace mpi {

[[nodiscard]] RANKCOVER_API Neighbors graph(MPI_Comm communicator, const Rows& rows, std::size_t k,
                                            const Options& options = {});
[[nodiscard]] RANKCOVER_API Neighbors radius_graph(MPI_Comm communicator, const Rows& rows, double radius,
                                                   const Options& options = {});

// The members of such an index are collective too, but for size(). Any rank may remove any id.
[[nodiscard]] RANKCOVER_API SearchIndex build_index(MPI_Comm communicator, const Rows& rows,
                                                    const Options& options = {});
// The folder may be from any number of ranks.
[[nodiscard]] RANKCOVER_API SearchIndex load_index(MPI_Comm communicator, const std::filesystem::path& folder,
                                                   const LoadOptions& options = {});

}  // namespace mpi
}  // namespace v0
}  // namespace rankcover
