// Starts MPI if a launcher is present, runs one command, and turns any failure into one line and an exit
// code.
#include <fmt/core.h>
#include <omp.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "coordinator/collectives.h"
#include "coordinator/mpi/mpi_transport.h"
#include "launch/cleanup.h"
#include "launch/commands.h"
#include "src/distance/kernels/simd.h"

namespace rankcover {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

// Starting MPI takes a few tenths of a second, which a direct run need not pay.
bool under_launcher() {
  const auto set = [](const char* name) { return std::getenv(name) != nullptr; };
  // Tasks that srun starts without PMIx then fail in MPI_Init, rather than each running the whole job.
  const bool several_tasks =
      set("SLURM_STEP_NUM_TASKS") && std::string_view(std::getenv("SLURM_STEP_NUM_TASKS")) != "1";
  return set("OMPI_COMM_WORLD_SIZE") || set("PMIX_RANK") || set("PMI_RANK") || several_tasks;
}

void start_mpi() {
  // Keeps Open MPI from adding a banner to our one line when the job is aborted.
  setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

void run_command(Transport& transport, int argc, const char* const* argv) {
  CommandLine line;
  agree(transport, [&] {
    line = parse_command_line(argc, argv);
    if (const char* simd = std::getenv("RANKCOVER_SIMD"); simd != nullptr && *simd != '\0') limit_simd(simd);
  });
  const Context context{transport, line.options, share_host(transport)};
  omp_set_num_threads(static_cast<int>(line.options.threads.value_or(context.share.threads)));
  line.run(context);
}

int exit_code_of(Transport& transport, int argc, const char* const* argv) {
  try {
    run_command(transport, argc, argv);
    return 0;
  } catch (const AgreedError& error) {
    if (transport.rank() == 0) {
      std::fprintf(stderr, "rankcover: %s\n", error.what());
      remove_registered_files();
    }
    // Rank 0 ends the job once its line is out. If several ranks abort at once, mpirun may print warnings.
    if (transport.rank() != 0) std::this_thread::sleep_for(std::chrono::seconds(10));
    return error.bad_input() ? kBadInput : kFailed;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "rankcover: rank %zu: %s\n", transport.rank(), describe_failure(failure).c_str());
    remove_registered_files();
    return kFailed;
  }
}

}  // namespace
}  // namespace rankcover

int main(int argc, char** argv) {
  using namespace rankcover;
  // A file-size limit should fail the write, so that we can report it and clean up.
  std::signal(SIGXFSZ, SIG_IGN);
  if (!under_launcher()) return exit_code_of(*make_solo_transport(), argc, argv);

  start_mpi();
  std::unique_ptr<Transport> transport = make_mpi_transport(MPI_COMM_WORLD);
  const int code = exit_code_of(*transport, argc, argv);
  // Returning the code instead would make mpirun wait and add its own banner.
  if (code != 0) MPI_Abort(MPI_COMM_WORLD, code);
  transport.reset();
  MPI_Finalize();
  return code;
}
