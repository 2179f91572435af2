#include "library/team.h"

#include <omp.h>
#include <pthread.h>

#include "coordinator/collectives.h"
#include "coordinator/host.h"
#include "src/core/error.h"
#include "src/core/interrupt.h"
#include "src/core/parallel.h"

// A parent project's flags reach this code through FetchContent.
#ifdef __FAST_MATH__
#error "rankcover's exact answers need IEEE arithmetic; compile it without -ffast-math or -Ofast"
#endif

namespace rankcover {
namespace {

constexpr std::size_t kMostThreads = 1024;

class TeamOfOne final : public Team {
 public:
  Transport& transport() override { return *transport_; }
  std::size_t usual_threads() const override { return thread_count(); }
  void run(const std::function<void()>& step) override {
    try {
      with_public_errors(step);
    } catch (const CallerFailure& failure) {
      std::rethrow_exception(failure.cause);
    }
  }

 private:
  std::unique_ptr<Transport> transport_ = make_solo_transport();
};

// OpenMP keeps the number for each calling thread, so other threads are not disturbed.
class ThreadCountScope {
 public:
  explicit ThreadCountScope(std::size_t threads) { omp_set_num_threads(static_cast<int>(threads)); }
  ThreadCountScope(const ThreadCountScope&) = delete;
  ThreadCountScope& operator=(const ThreadCountScope&) = delete;
  ~ThreadCountScope() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

// The engine names options as the command line spells them.
std::string without_dashes(std::string_view message) {
  std::string plain;
  for (std::size_t at = 0; at < message.size(); ++at) {
    const std::string_view rest = message.substr(at);
    if (at == 0 || message[at - 1] == ' ') {
      if (rest.size() > 2 && rest.starts_with("--") && rest[2] >= 'a' && rest[2] <= 'z') at += 2;
      if (rest.starts_with("-k ") || rest.starts_with("-k;")) ++at;
    }
    plain += message[at];
  }
  return plain;
}

}  // namespace

std::unique_ptr<Team> make_team_of_one() { return std::make_unique<TeamOfOne>(); }

std::size_t threads_for_rank(Transport& transport) { return share_host(transport, std::nullopt).threads; }

void with_public_errors(const std::function<void()>& step) {
  try {
    step();
  } catch (const AgreedError& error) {
    if (error.bad_input()) throw BadInput(without_dashes(error.what()));
    throw Error(error.what());
  } catch (const InputError& error) {
    throw BadInput(without_dashes(error.what()));
  } catch (const std::exception& failure) {
    throw Error(describe_failure(failure));
  }
}

void run_call(Team& team, std::size_t threads, const std::function<void()>& poll,
              const std::function<void()>& step) {
  // GNU OpenMP keeps its threads between calls, and a forked child would wait for them for ever.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  const auto guarded_poll = [&] {
    try {
      poll();
    } catch (...) {
      throw CallerFailure{std::current_exception()};
    }
  };
  team.run([&] {
    if (threads > kMostThreads) throw InputError("threads must be at most {}, not {}", kMostThreads, threads);
    const ThreadCountScope thread_scope(threads != 0 ? threads : team.usual_threads());
    Interrupter interrupter(guarded_poll);
    const InterruptScope interrupt_scope(poll ? &interrupter : nullptr);
    step();
  });
}

}  // namespace rankcover
