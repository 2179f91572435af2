// How ranks talk. The coordinator uses nothing else, so it runs alike over MPI and in one process.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/core/buffer.h"

namespace rankcover {

class Transport {
 public:
  struct Message {
    std::size_t source;
    Bytes bytes;
  };

  virtual ~Transport() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual std::uint64_t bytes_sent() const = 0;

  // Collective: every rank calls these, in the same order.

  // Every rank's message, by rank.
  virtual std::vector<std::string> all_gather(const std::string& message) = 0;
  // The smallest of the ranks' values.
  virtual std::uint64_t least(std::uint64_t value) = 0;
  // Sends `outgoing[r]`, of any size, to rank r, and returns what each rank sent here.
  virtual std::vector<Bytes> all_to_all(std::vector<Bytes> outgoing) = 0;

  // Between collectives, ranks may trade messages at their own pace. Neither call waits.

  virtual void post(std::size_t destination, Bytes bytes) = 0;
  virtual std::optional<Message> poll() = 0;
  // Says that this rank awaits no more replies, and returns whether all have said so. Once true, it starts
  // afresh.
  virtual bool all_finished() = 0;

  // For a rank that has failed by itself. If others do so at about the same time, only one gets true.
  virtual bool first_to_fail() { return true; }
};

[[nodiscard]] std::unique_ptr<Transport> make_solo_transport();

}  // namespace rankcover
