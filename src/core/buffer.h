// A vector for bulk numbers: aligned for SIMD, on huge pages when large, and not zeroed by resize().
#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace rankcover {

// A kernel may read a whole SIMD vector from anywhere in a block.
void* allocate_bulk(std::size_t bytes);
void free_bulk(void* memory, std::size_t bytes) noexcept;

template <class T>
struct BulkAllocator {
  using value_type = T;

  BulkAllocator() = default;
  template <class U>
  explicit BulkAllocator(const BulkAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_bulk(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept { free_bulk(memory, count * sizeof(T)); }

  // Only this form is replaced: std::allocator_traits supplies construction from a value.
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const BulkAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, BulkAllocator<T>>;

using Bytes = Buffer<std::byte>;

}  // namespace rankcover
