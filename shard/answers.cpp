#include "shard/answers.h"

#include <algorithm>
#include <utility>

#include "src/core/parallel.h"

namespace rankcover {

Answers::Answers(std::size_t queries, Goal goal, std::size_t expected)
    : goal_(goal),
      block_size_(std::clamp<std::size_t>(expected / thread_count(), 1 << 10, 1 << 21)),
      lists_(queries, List{nullptr, 0}),
      arenas_(thread_count()) {}

Neighbor Answers::bound(std::size_t query) const {
  const std::span<const Neighbor> list = (*this)[query];
  return list.size() == goal_.count ? list.back() : Neighbor{goal_.radius, ~Id{0}};
}

Neighbor* Answers::allocate(Arena& arena, std::size_t count) const {
  if (arena.free.size() < count) arena.free = arena.blocks.emplace_back(std::max(count, block_size_));
  return std::exchange(arena.free, arena.free.subspan(count)).data();
}

void Answers::add(std::size_t query, std::span<const Neighbor> more) {
  if (more.empty()) return;
  Arena& arena = arenas_[thread_number()];
  List& list = lists_[query];
  if (list.size != 0) {
    merge_nearest((*this)[query], more, goal_.count, arena.merged);
    more = arena.merged;
  }
  if (more.size() > list.size) list = {allocate(arena, more.size()), more.size()};
  std::ranges::copy(more, list.neighbors);
}

void merge_nearest(std::span<const Neighbor> first, std::span<const Neighbor> second, std::size_t count,
                   Buffer<Neighbor>& out) {
  out.resize(first.size() + second.size());
  std::ranges::merge(first, second, out.begin());
  out.resize(std::min(out.size(), count));
}

}  // namespace rankcover
