#include "coordinator/mpi/mpi_transport.h"

// Boost defines this again, differently.
#undef OMPI_SKIP_MPICXX
#include <boost/mpi/collectives/all_gather.hpp>
#include <boost/mpi/collectives/all_to_all.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/utility.hpp>
#include <chrono>
#include <list>

namespace rankcover {
namespace {

constexpr int kExchangeTag = 1;
constexpr int kLengthTag = 2;
constexpr int kBodyTag = 3;
constexpr int kFailureTag = 4;

// A message on its way. Its memory must stay in place until the requests complete.
struct Transfer {
  std::size_t peer = 0;
  std::uint64_t length = 0;
  Bytes bytes;
  std::vector<MPI_Request> requests;

  bool complete() {
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }
};

class MpiTransport final : public Transport {
 public:
  MpiTransport(MPI_Comm communicator, std::size_t piece_bytes)
      : ranks_(communicator, boost::mpi::comm_duplicate), piece_bytes_(piece_bytes) {}

  std::size_t rank() const override { return static_cast<std::size_t>(ranks_.rank()); }
  std::size_t size() const override { return static_cast<std::size_t>(ranks_.size()); }
  std::uint64_t bytes_sent() const override { return bytes_sent_; }

  std::vector<std::string> all_gather(const std::string& message) override {
    // Boost counts all the bytes in one `int`, so a long message is only announced, and follows by itself.
    const bool fits = message.size() <= piece_bytes_ / size();
    std::vector<std::pair<std::uint64_t, std::string>> parts;
    boost::mpi::all_gather(ranks_, decltype(parts)::value_type(message.size(), fits ? message : ""), parts);
    if (!fits) parts[rank()].second = message;
    std::vector<std::string> messages;
    for (auto& [length, text] : parts) {
      text.resize(length);
      for (std::size_t at = 0; length > piece_bytes_ / size() && at < length; at += piece_bytes_) {
        MPI_Bcast(&text[at], static_cast<int>(std::min<std::size_t>(piece_bytes_, length - at)), MPI_BYTE,
                  static_cast<int>(messages.size()), ranks_);
      }
      messages.push_back(std::move(text));
    }
    bytes_sent_ += message.size() * (size() - 1);
    return messages;
  }

  std::uint64_t least(std::uint64_t value) override {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_MIN, ranks_);
    return value;
  }

  std::vector<Bytes> all_to_all(std::vector<Bytes> outgoing) override {
    std::vector<std::uint64_t> sending;
    sending.reserve(size());
    for (const Bytes& bytes : outgoing) sending.push_back(bytes.size());
    std::vector<std::uint64_t> receiving;
    boost::mpi::all_to_all(ranks_, sending, receiving);

    std::vector<Bytes> incoming(size());
    std::vector<MPI_Request> requests;
    incoming[rank()] = std::move(outgoing[rank()]);
    for (std::size_t step = 1; step < size(); ++step) {
      const std::size_t source = (rank() + size() - step) % size();
      const std::size_t destination = (rank() + step) % size();
      incoming[source].resize(receiving[source]);
      start(MPI_Irecv, incoming[source], source, kExchangeTag, requests);
      start(MPI_Isend, outgoing[destination], destination, kExchangeTag, requests);
      bytes_sent_ += sending[destination];
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return incoming;
  }

  // MPI keeps the order of one sender's messages, so bodies match the lengths that announce them.
  void post(std::size_t destination, Bytes bytes) override {
    Transfer& transfer = sending_.emplace_back(Transfer{destination, bytes.size(), std::move(bytes), {}});
    MPI_Isend(&transfer.length, 1, MPI_UINT64_T, static_cast<int>(destination), kLengthTag, ranks_,
              &transfer.requests.emplace_back());
    start(MPI_Isend, transfer.bytes, destination, kBodyTag, transfer.requests);
    bytes_sent_ += transfer.length;
  }

  std::optional<Message> poll() override {
    sending_.remove_if([](Transfer& transfer) { return transfer.complete(); });
    while (receiving_.size() < kMostReceiving) {
      const auto announced = ranks_.iprobe(boost::mpi::any_source, kLengthTag);
      if (!announced) break;
      Transfer& transfer = receiving_.emplace_back();
      transfer.peer = static_cast<std::size_t>(announced->source());
      ranks_.recv(announced->source(), kLengthTag, transfer.length);
      transfer.bytes.resize(transfer.length);
      start(MPI_Irecv, transfer.bytes, transfer.peer, kBodyTag, transfer.requests);
    }
    for (auto transfer = receiving_.begin(); transfer != receiving_.end(); ++transfer) {
      if (!transfer->complete()) continue;
      Message message{transfer->peer, std::move(transfer->bytes)};
      receiving_.erase(transfer);
      return message;
    }
    return std::nullopt;
  }

  bool all_finished() override {
    if (barrier_ == MPI_REQUEST_NULL) MPI_Ibarrier(ranks_, &barrier_);
    int done = 0;
    MPI_Test(&barrier_, &done, MPI_STATUS_IGNORE);
    while (done != 0 && !sending_.empty())
      sending_.remove_if([](Transfer& transfer) { return transfer.complete(); });
    return done != 0;
  }

  // A rank yields to any that has failed before it, and to lower ones that fail within a moment.
  bool first_to_fail() override {
    if (ranks_.iprobe(boost::mpi::any_source, kFailureTag)) return false;
    for (int other = 0; other < ranks_.size(); ++other) {
      if (other != ranks_.rank()) notices_.push_back(ranks_.isend(other, kFailureTag));
    }
    const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
    while (std::chrono::steady_clock::now() < until) {
      if (ranks_.iprobe(boost::mpi::any_source, kFailureTag) &&
          ranks_.recv(boost::mpi::any_source, kFailureTag).source() < ranks_.rank())
        return false;
    }
    return true;
  }

 private:
  // Bounds the memory of a rank that many others write to at once.
  static constexpr std::size_t kMostReceiving = 8;

  template <class Call>
  void start(Call call, Bytes& bytes, std::size_t peer, int tag, std::vector<MPI_Request>& requests) const {
    for (std::size_t at = 0; at < bytes.size(); at += piece_bytes_) {
      call(bytes.data() + at, static_cast<int>(std::min(piece_bytes_, bytes.size() - at)), MPI_BYTE,
           static_cast<int>(peer), tag, ranks_, &requests.emplace_back());
    }
  }

  boost::mpi::communicator ranks_;
  std::size_t piece_bytes_;
  std::uint64_t bytes_sent_ = 0;
  std::list<Transfer> sending_;
  std::list<Transfer> receiving_;
  std::vector<boost::mpi::request> notices_;
  MPI_Request barrier_ = MPI_REQUEST_NULL;
};

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(MPI_Comm communicator, std::size_t piece_bytes) {
  return std::make_unique<MpiTransport>(communicator, piece_bytes);
}

}  // namespace rankcover
