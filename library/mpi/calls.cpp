#include "library/mpi/guarded_team.h"
#include "rankcover/mpi.h"

namespace rankcover {

Neighbors mpi::graph(MPI_Comm communicator, const Rows& rows, std::size_t k, const Options& options) {
  return team_graph(*make_guarded_team(communicator), rows, {.k = k}, options);
}

Neighbors mpi::radius_graph(MPI_Comm communicator, const Rows& rows, double radius, const Options& options) {
  return team_graph(*make_guarded_team(communicator), rows, {.radius = radius}, options);
}

SearchIndex mpi::build_index(MPI_Comm communicator, const Rows& rows, const Options& options) {
  return team_build(make_guarded_team(communicator), rows, options);
}

SearchIndex mpi::load_index(MPI_Comm communicator, const std::filesystem::path& folder,
                            const LoadOptions& options) {
  return team_load(make_guarded_team(communicator), folder, options);
}

}  // namespace rankcover
