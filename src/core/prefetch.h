// Asking for memory ahead of its use.
#pragma once

#include <algorithm>
#include <cstddef>

namespace rankcover {

// g++ takes a function that only prefetches for one without effect, and drops the calls to it.
inline void fetch_early(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// Only the start of a long range, as the processor follows a stream by itself.
inline void fetch_early(const void* address, std::size_t bytes) {
  for (std::size_t at = 0; at < std::min<std::size_t>(bytes, 768); at += 64)
    fetch_early(static_cast<const char*>(address) + at);
}

}  // namespace rankcover
