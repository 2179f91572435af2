#include "shard/answers.h"

#include <algorithm>
#include <utility>

#include "src/core/parallel.h"

namespace rankcover {

Answers::Answers(std::size_t queries, Goal goal, std::size_t expected)
    : goal_(goal),
      block_size_(std::clamp<std::size_t>(expected / thread_count(), 1 << 10, 1 << 21)),
      lists_(queries, List{nullptr, 0, 0}),
      arenas_(thread_count()) {}

Neighbor Answers::bound(std::size_t query) const {
  const std::span<const Neighbor> list = (*this)[query];
  return list.size() == goal_.count ? list.back() : Neighbor{goal_.radius, ~Id{0}};
}

Neighbor* Answers::allocate(Arena& arena, std::size_t count) const {
  if (arena.free.size() < count) arena.free = arena.blocks.emplace_back(std::max(count, block_size_));
  return std::exchange(arena.free, arena.free.subspan(count)).data();
}

void Answers::set(std::size_t query, std::span<const Neighbor> neighbors) {
  move_to_new_place(query, neighbors, neighbors.size());
}

void Answers::move_to_new_place(std::size_t query, std::span<const Neighbor> neighbors,
                                std::size_t capacity) {
  if (capacity > UINT32_MAX) throw std::bad_alloc();
  Neighbor* place = allocate(arenas_[thread_number()], capacity);
  std::ranges::copy(neighbors, place);
  lists_[query] = {place, static_cast<std::uint32_t>(neighbors.size()), static_cast<std::uint32_t>(capacity)};
}

void Answers::merge(std::size_t query, std::span<const Neighbor> more) {
  if (more.empty()) return;
  Buffer<Neighbor>& merged = arenas_[thread_number()].merged;
  merge_nearest((*this)[query], more, goal_.count, merged);
  List& list = lists_[query];
  // Room to spare keeps the abandoned places in proportion to the list.
  if (merged.size() > list.capacity)
    return move_to_new_place(query, merged, std::min(goal_.count, merged.size() * 3 / 2));
  std::ranges::copy(merged, list.neighbors);
  list.size = static_cast<std::uint32_t>(merged.size());
}

void Answers::absorb(Answers&& other) {
  for (std::size_t query = 0; query < lists_.size(); ++query) {
    if (other.lists_[query].size != 0) lists_[query] = other.lists_[query];
  }
  for (Arena& arena : other.arenas_)
    std::ranges::move(arena.blocks, std::back_inserter(arenas_.front().blocks));
}

NeighborLists Answers::lists() const {
  std::size_t total = 0;
  for (const List& list : lists_) total += list.size;
  NeighborLists copy;
  copy.neighbors.reserve(total);
  for (std::size_t query = 0; query < lists_.size(); ++query) copy.push_back((*this)[query]);
  return copy;
}

void merge_nearest(std::span<const Neighbor> first, std::span<const Neighbor> second, std::size_t count,
                   Buffer<Neighbor>& out) {
  out.resize(first.size() + second.size());
  std::ranges::merge(first, second, out.begin());
  out.resize(std::min(out.size(), count));
}

}  // namespace rankcover
