// Asking for memory ahead of its use.
#pragma once

namespace rankcover {

// g++ takes a function that only prefetches for one without effect, and drops the calls to it.
inline void fetch_early(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace rankcover
