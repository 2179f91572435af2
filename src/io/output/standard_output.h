// Standard output, for a reader that may be waiting: nothing is held back.
#pragma once

#include <cerrno>
#include <cstdio>
#include <span>
#include <string_view>
#include <system_error>

namespace rankcover {

inline void print_now(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

inline void print_now(std::string_view text) { print_now(std::as_bytes(std::span(text))); }

}  // namespace rankcover
