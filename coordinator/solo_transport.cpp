// A job of one process, which needs no MPI.
#include <deque>

#include "coordinator/transport.h"

namespace rankcover {
namespace {

class SoloTransport final : public Transport {
 public:
  std::size_t rank() const override { return 0; }
  std::size_t size() const override { return 1; }
  std::uint64_t bytes_sent() const override { return 0; }

  std::vector<std::string> all_gather(const std::string& message) override { return {message}; }
  std::uint64_t least(std::uint64_t value) override { return value; }
  std::vector<Bytes> all_to_all(std::vector<Bytes> outgoing) override { return outgoing; }

  void post(std::size_t /*destination*/, Bytes bytes) override { posted_.push_back({0, std::move(bytes)}); }
  std::optional<Message> poll() override {
    if (posted_.empty()) return std::nullopt;
    Message message = std::move(posted_.front());
    posted_.pop_front();
    return message;
  }
  bool all_finished() override { return true; }

 private:
  std::deque<Message> posted_;
};

}  // namespace

std::unique_ptr<Transport> make_solo_transport() { return std::make_unique<SoloTransport>(); }

}  // namespace rankcover
