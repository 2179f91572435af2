// The processes that make a call together, and the calls, which are the same for one process as for many.
//
// The MPI library brings its own team to these functions. They are exported for it alone.
#pragma once

#include "coordinator/transport.h"
#include "rankcover/rankcover.h"

namespace rankcover {

class Team {
 public:
  virtual ~Team() = default;

  [[nodiscard]] virtual Transport& transport() = 0;
  [[nodiscard]] virtual std::size_t usual_threads() const = 0;
  // Collective. If the step throws on any rank, this throws on all.
  virtual void run(const std::function<void()>& step) = 0;
};

[[nodiscard]] std::unique_ptr<Team> make_team_of_one();

// Collective. This rank's share of its host's cores.
[[nodiscard]] RANKCOVER_API std::size_t threads_for_rank(Transport& transport);

// What the caller's own function threw. It is no std::exception, so that it passes through agree() unchanged.
struct RANKCOVER_API CallerFailure {
  std::exception_ptr cause;
};

// Runs the step, and turns what it throws into an Error or a BadInput.
RANKCOVER_API void with_public_errors(const std::function<void()>& step);

// Runs a collective step with the caller's threads and poll, which are put back afterwards.
void run_call(Team& team, std::size_t threads, const std::function<void()>& poll,
              const std::function<void()>& step);

// A k, or else a radius.
struct Reach {
  std::optional<std::uint64_t> k{};
  double radius = std::numeric_limits<double>::infinity();
};

[[nodiscard]] RANKCOVER_API Neighbors team_graph(Team& team, const Rows& rows, Reach reach,
                                                 const Options& options);
[[nodiscard]] RANKCOVER_API SearchIndex team_build(std::unique_ptr<Team> team, const Rows& rows,
                                                   const Options& options);
[[nodiscard]] RANKCOVER_API SearchIndex team_load(std::unique_ptr<Team> team,
                                                  const std::filesystem::path& folder,
                                                  const LoadOptions& options);

}  // namespace rankcover
