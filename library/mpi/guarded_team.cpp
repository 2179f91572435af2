// Before each collective, and at the end of a stretch of posting and polling, the ranks pass a gate: a vote
// on whether any has failed. A rank that fails goes straight to the next gate. It also sends the others a
// notice, since those that await its replies would never get there. After a failed vote, messages still under
// way are received and dropped, so the team can be used again.
#include "library/mpi/guarded_team.h"

#include <algorithm>

#include "coordinator/mpi/mpi_transport.h"
#include "coordinator/wire.h"

namespace rankcover {
namespace {

// Another rank has failed. It is no std::exception, so that nothing on the way catches it.
struct PeerFailure {};

struct Fault {
  bool happened = false;
  bool bad_input = false;
  std::string message{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(happened, bad_input, message);
  }
};

std::string describe_caller_failure(const std::exception_ptr& cause) {
  try {
    std::rethrow_exception(cause);
  } catch (const std::exception& failure) {
    return failure.what();
  } catch (...) {
    return "a function of the caller's threw";
  }
}

class GuardedTeam final : public Team, public Transport {
 public:
  explicit GuardedTeam(MPI_Comm communicator)
      : inner_(make_mpi_transport(communicator)),
        posted_(inner_->size()),
        threads_(threads_for_rank(*inner_)) {
    MPI_Comm_dup(communicator, &control_);
    MPI_Comm_set_errhandler(control_, MPI_ERRORS_ARE_FATAL);
  }
  GuardedTeam(const GuardedTeam&) = delete;
  GuardedTeam& operator=(const GuardedTeam&) = delete;
  // An index may outlive MPI.
  ~GuardedTeam() override {
    if (int ended = 0; MPI_Finalized(&ended) == MPI_SUCCESS && ended == 0) MPI_Comm_free(&control_);
  }

  Transport& transport() override { return *this; }
  std::size_t usual_threads() const override { return threads_; }

  void run(const std::function<void()>& step) override {
    if (int ended = 0; MPI_Finalized(&ended) == MPI_SUCCESS && ended != 0)
      throw Error("MPI has been finalised");
    Fault own;
    try {
      with_public_errors(step);
      return pass_gate();
    } catch (const PeerFailure&) {
      own = {};
    } catch (const CallerFailure& failure) {
      own = {true, false, "rank " + std::to_string(rank()) + ": " + describe_caller_failure(failure.cause)};
    } catch (const Error& error) {
      own = {true, dynamic_cast<const BadInput*>(&error) != nullptr, error.what()};
    }
    const Fault first = recover(own);
    if (first.bad_input) throw BadInput(first.message);
    throw Error(first.message);
  }

  std::size_t rank() const override { return inner_->rank(); }
  std::size_t size() const override { return inner_->size(); }
  std::uint64_t bytes_sent() const override { return inner_->bytes_sent(); }

  std::vector<std::string> all_gather(const std::string& message) override {
    pass_gate();
    return inner_->all_gather(message);
  }
  std::uint64_t least(std::uint64_t value) override {
    pass_gate();
    return inner_->least(value);
  }
  std::vector<Bytes> all_to_all(std::vector<Bytes> outgoing) override {
    pass_gate();
    return inner_->all_to_all(std::move(outgoing));
  }

  void post(std::size_t destination, Bytes bytes) override {
    inner_->post(destination, std::move(bytes));
    ++posted_[destination];
  }
  std::optional<Message> poll() override {
    int noticed = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, control_, &noticed, MPI_STATUS_IGNORE);
    if (noticed != 0) throw PeerFailure();
    return receive();
  }
  bool all_finished() override {
    if (gate_ == MPI_REQUEST_NULL) enter_gate(false);
    int done = 0;
    MPI_Test(&gate_, &done, MPI_STATUS_IGNORE);
    if (done == 0) return false;
    if (any_failed_ != 0) throw PeerFailure();
    finish_sending();
    return true;
  }

 private:
  void enter_gate(bool failed) {
    any_failed_ = failed ? 1 : 0;
    MPI_Iallreduce(MPI_IN_PLACE, &any_failed_, 1, MPI_INT, MPI_MAX, control_, &gate_);
  }

  void pass_gate() {
    enter_gate(false);
    MPI_Wait(&gate_, MPI_STATUS_IGNORE);
    if (any_failed_ != 0) throw PeerFailure();
  }

  std::optional<Message> receive() {
    std::optional<Message> message = inner_->poll();
    if (message) ++received_;
    return message;
  }

  void finish_sending() {
    while (!inner_->all_finished()) {
    }
  }

  // Returns the fault of the lowest rank that has one.
  Fault recover(const Fault& own) {
    std::vector<MPI_Request> notices;
    notices.reserve(size());
    for (std::size_t other = 0; own.happened && other < size(); ++other)
      MPI_Isend(nullptr, 0, MPI_BYTE, static_cast<int>(other), 0, control_, &notices.emplace_back());
    // This rank may have voted already, while all was well.
    if (gate_ != MPI_REQUEST_NULL) {
      MPI_Wait(&gate_, MPI_STATUS_IGNORE);
      if (any_failed_ == 0) finish_sending();
    }
    if (any_failed_ == 0) {
      enter_gate(true);
      MPI_Wait(&gate_, MPI_STATUS_IGNORE);
    }
    any_failed_ = 0;

    std::uint64_t due = 0;
    MPI_Reduce_scatter_block(posted_.data(), &due, 1, MPI_UINT64_T, MPI_SUM, control_);
    while (received_ < due) receive();
    finish_sending();

    const Bytes bytes = to_wire(own);
    const std::vector<std::string> faults =
        inner_->all_gather({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    Fault first;
    for (std::size_t other = size(); other-- > 0;) {
      auto fault = from_wire<Fault>(std::as_bytes(std::span(faults[other])));
      if (!fault.happened) continue;
      MPI_Recv(nullptr, 0, MPI_BYTE, static_cast<int>(other), 0, control_, MPI_STATUS_IGNORE);
      first = std::move(fault);
    }
    MPI_Waitall(static_cast<int>(notices.size()), notices.data(), MPI_STATUSES_IGNORE);
    return first;
  }

  std::unique_ptr<Transport> inner_;
  std::vector<std::uint64_t> posted_;  // For each destination.
  std::uint64_t received_ = 0;
  std::size_t threads_;
  MPI_Comm control_ = MPI_COMM_NULL;
  MPI_Request gate_ = MPI_REQUEST_NULL;
  int any_failed_ = 0;
};

}  // namespace

std::unique_ptr<Team> make_guarded_team(MPI_Comm communicator) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) throw Error("MPI is not running; call between MPI_Init and MPI_Finalize");
  if (communicator == MPI_COMM_NULL) throw BadInput("the communicator is MPI_COMM_NULL");
  int joins_groups = 0;
  MPI_Comm_test_inter(communicator, &joins_groups);
  if (joins_groups != 0) throw BadInput("the communicator joins two groups; merge them first");
  return std::make_unique<GuardedTeam>(communicator);
}

}  // namespace rankcover
