#include "coordinator/collectives.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "src/core/error.h"

namespace rankcover {

std::string describe_failure(const std::exception& failure) {
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr)
    return "out of memory; use more memory or more hosts";
  return failure.what();
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

void agree(Transport& transport, const std::function<void()>& step) {
  std::pair<bool, std::string> own;
  try {
    step();
  } catch (const std::exception& failure) {
    own = {dynamic_cast<const InputError*>(&failure) != nullptr, describe_failure(failure)};
  }
  const std::size_t failed = transport.least(own.second.empty() ? transport.size() : transport.rank());
  if (failed == transport.size()) return;
  auto [bad_input, message] =
      gather_all(transport, transport.rank() == failed ? own : decltype(own)())[failed];
  // Hosts may see different files, so it matters which one failed.
  const std::vector<std::string> hosts = transport.all_gather(host_name());
  if (std::ranges::count(hosts, hosts.front()) != std::ssize(hosts))
    message += fmt::format(" (on host {})", hosts[failed]);
  throw AgreedError(message, bad_input);
}

}  // namespace rankcover
