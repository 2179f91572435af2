#include "coordinator/collectives.h"

#include "src/core/error.h"

namespace rankcover {

std::string describe_failure(const std::exception& failure) {
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr)
    return "out of memory; use more memory or more hosts";
  return failure.what();
}

void agree(Transport& transport, const std::function<void()>& step) {
  std::pair<bool, std::string> outcome;
  try {
    step();
  } catch (const std::exception& failure) {
    outcome = {dynamic_cast<const InputError*>(&failure) != nullptr, describe_failure(failure)};
  }
  for (const auto& [bad_input, message] : gather_all(transport, outcome)) {
    if (!message.empty()) throw AgreedError(message, bad_input);
  }
}

}  // namespace rankcover
