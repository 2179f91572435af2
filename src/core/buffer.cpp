#include "src/core/buffer.h"

#include <sys/mman.h>

namespace rankcover {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kSlack = 64;
constexpr std::align_val_t kCacheLine{64};

std::size_t whole_huge_pages(std::size_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

}  // namespace

// Large blocks bypass malloc, which would keep them after they are freed and raise the peak.
void* allocate_bulk(std::size_t bytes) {
  bytes += kSlack;
  if (bytes < 2 * kHugePage) return ::operator new(bytes, kCacheLine);
  const std::size_t length = whole_huge_pages(bytes);
  void* memory = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, length, MADV_HUGEPAGE);
  return memory;
}

void free_bulk(void* memory, std::size_t bytes) noexcept {
  bytes += kSlack;
  if (bytes < 2 * kHugePage) {
    ::operator delete(memory, kCacheLine);
  } else {
    munmap(memory, whole_huge_pages(bytes));
  }
}

}  // namespace rankcover
