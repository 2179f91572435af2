// What ranks do in step, on values rather than bytes.
#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include "coordinator/transport.h"
#include "coordinator/wire.h"

namespace rankcover {

// A failure that every rank knows of, with the same message.
class AgreedError : public std::runtime_error {
 public:
  AgreedError(const std::string& message, bool bad_input)
      : std::runtime_error(message), bad_input_(bad_input) {}
  [[nodiscard]] bool bad_input() const { return bad_input_; }

 private:
  bool bad_input_;
};

// What to tell the user about an exception.
[[nodiscard]] std::string describe_failure(const std::exception& failure);

[[nodiscard]] std::string host_name();

// Runs a step that talks to no other rank. If it throws anywhere, all ranks throw the lowest rank's error as
// an AgreedError, so that none is left waiting.
void agree(Transport& transport, const std::function<void()>& step);

template <class T>
[[nodiscard]] std::vector<T> gather_all(Transport& transport, const T& value) {
  const Bytes bytes = to_wire(value);
  std::vector<T> values;
  for (const std::string& message :
       transport.all_gather({reinterpret_cast<const char*>(bytes.data()), bytes.size()})) {
    values.push_back(from_wire<T>(std::as_bytes(std::span(message))));
  }
  return values;
}

[[nodiscard]] inline bool on_all_ranks(Transport& transport, bool holds) {
  return transport.least(holds ? 1 : 0) != 0;
}

template <class T>
[[nodiscard]] T sum_over_ranks(Transport& transport, const T& own) {
  T sum{};
  for (const T& part : gather_all(transport, own)) sum += part;
  return sum;
}

template <class T>
[[nodiscard]] T most_over_ranks(Transport& transport, const T& own) {
  return std::ranges::max(gather_all(transport, own));
}

// All ranks' lists, end to end.
template <class T>
[[nodiscard]] std::vector<T> join_over_ranks(Transport& transport, const std::vector<T>& own) {
  std::vector<T> all;
  for (const std::vector<T>& part : gather_all(transport, own))
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

// Rank 0's value.
template <class T>
[[nodiscard]] T broadcast(Transport& transport, const T& value) {
  return std::move(gather_all(transport, transport.rank() == 0 ? value : T{}).front());
}

// Sends `outgoing[r]` to rank r, and returns what each rank sent here. This rank's own share is not copied,
// and a T{} costs no message.
template <class T>
[[nodiscard]] std::vector<T> trade(Transport& transport, std::vector<T> outgoing) {
  std::vector<Bytes> messages(outgoing.size());
  const Bytes nothing = to_wire(T{});
  for (std::size_t rank = 0; rank < outgoing.size(); ++rank) {
    if (rank != transport.rank()) messages[rank] = to_wire(std::exchange(outgoing[rank], T{}));
    if (messages[rank] == nothing) messages[rank].clear();
  }
  messages = transport.all_to_all(std::move(messages));
  for (std::size_t rank = 0; rank < outgoing.size(); ++rank) {
    if (rank != transport.rank() && !messages[rank].empty())
      outgoing[rank] = from_wire<T>(std::exchange(messages[rank], {}));
  }
  return outgoing;
}

}  // namespace rankcover
