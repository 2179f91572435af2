// Starts MPI if a launcher is present, runs one command, and turns any failure into one line and an exit
// code.
#include <fmt/format.h>
#include <omp.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "coordinator/checkpoint/checkpoint.h"
#include "coordinator/collectives.h"
#include "coordinator/mpi/mpi_transport.h"
#include "launch/cleanup.h"
#include "launch/commands.h"
#include "launch/signals.h"
#include "src/distance/kernels/simd.h"

namespace rankcover {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr int kCheckpointed = 75;  // EX_TEMPFAIL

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
  const Context context{transport, line.options, share_host(transport, line.options.memory)};
  omp_set_num_threads(static_cast<int>(line.options.threads.value_or(context.share.threads)));
  line.run(context);
}

struct Ending {
  int code = 0;
  bool agreed = true;  // Every rank has come to it.
  bool spoke = false;  // This rank has printed the line.
};

Ending run_to_end(Transport& transport, int argc, const char* const* argv) {
  const auto end_with = [](Ending ending, const std::string& line) {
    if (!ending.spoke) return ending;
    std::fprintf(stderr, "rankcover: %s\n", line.c_str());
    remove_registered_files();
    return ending;
  };
  const std::string who =
      transport.size() == 1 ? "" : fmt::format("rank {} on {}: ", transport.rank(), host_name());
  report_crashes_as("rankcover: " + who);
  try {
    run_command(transport, argc, argv);
    return {};
  } catch (const Suspended& stop) {
    return end_with({kCheckpointed, true, transport.rank() == 0}, stop.what());
  } catch (const AgreedError& error) {
    return end_with({error.bad_input() ? kBadInput : kFailed, true, transport.rank() == 0}, error.what());
  } catch (const std::exception& failure) {
    return end_with({kFailed, false, transport.first_to_fail()}, who + describe_failure(failure));
  }
}

}  // namespace
}  // namespace rankcover

int main(int argc, char** argv) {
  using namespace rankcover;
  // A file-size limit should fail the write, so that we can report it and clean up.
  std::signal(SIGXFSZ, SIG_IGN);
  catch_signals();
  if (!under_launcher()) return run_to_end(*make_solo_transport(), argc, argv).code;

  start_mpi();
  std::unique_ptr<Transport> transport = make_mpi_transport(MPI_COMM_WORLD);
  const auto [code, agreed, spoke] = run_to_end(*transport, argc, argv);
  // Returning a code makes mpirun wait and add its own banner. Under srun, it is aborting that loses the
  // code.
  if (code != 0 && (!agreed || std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr)) {
    // The rank that spoke ends the job. If several abort at once, mpirun may print warnings.
    if (!spoke) std::this_thread::sleep_for(std::chrono::seconds(10));
    MPI_Abort(MPI_COMM_WORLD, code);
  }
  transport.reset();
  MPI_Finalize();
  return code;
}
