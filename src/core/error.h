// The one error that is the user's to fix.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace rankcover {

// Bad usage or input: exit code 2. The message is one line that names the cause and where it lies.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace rankcover
