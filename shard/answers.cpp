#include "shard/answers.h"

#include <algorithm>
#include <utility>

#include "src/core/parallel.h"

namespace rankcover {

Answers::Answers(std::size_t queries, Goal goal, std::size_t expected)
    : goal_(goal),
      block_size_(std::clamp<std::size_t>(expected / thread_count(), 1 << 10, 1 << 21)),
      lists_(queries, List{}),
      arenas_(thread_count()) {}

std::span<const Neighbor> Answers::operator[](std::size_t query) const {
  const List& list = lists_[query];
  Buffer<Neighbor>& unpacked = arenas_[thread_number()].unpacked;
  unpacked.resize(list.size);
  list.packing().unpack(list.words, list.size, 0, unpacked);
  return unpacked;
}

Neighbor Answers::bound(std::size_t query) const {
  const List& list = lists_[query];
  Neighbor last{goal_.radius, ~Id{0}};
  if (list.size == goal_.count) list.packing().unpack(list.words, list.size, list.size - 1, {&last, 1});
  return last;
}

void Answers::set(std::size_t query, std::span<const Neighbor> neighbors) {
  move_to_new_place(query, neighbors, neighbors.size());
}

void Answers::move_to_new_place(std::size_t query, std::span<const Neighbor> neighbors,
                                std::size_t capacity) {
  constexpr std::uint32_t kMostCapacity = (1 << 30) - 1;
  if (capacity > kMostCapacity) throw std::bad_alloc();
  Arena& arena = arenas_[thread_number()];
  Packing& packing = arena.packing;
  packing.widen_for(neighbors);
  const std::size_t words = capacity * packing.words_each();
  if (arena.free.size() < words)
    arena.free = arena.blocks.emplace_back(std::max(capacity, block_size_) * packing.words_each());
  std::uint32_t* place = std::exchange(arena.free, arena.free.subspan(words)).data();
  packing.pack(neighbors, place);
  lists_[query] = {place, static_cast<std::uint32_t>(neighbors.size()),
                   static_cast<std::uint32_t>(capacity) & kMostCapacity, packing.long_ids,
                   packing.long_distances};
}

void Answers::merge(std::size_t query, std::span<const Neighbor> more) {
  if (more.empty()) return;
  Buffer<Neighbor>& merged = arenas_[thread_number()].merged;
  merge_nearest((*this)[query], more, goal_.count, merged);
  List& list = lists_[query];
  Packing packing = list.packing();
  packing.widen_for(more);
  // Room to spare keeps the abandoned places in proportion to the list.
  if (merged.size() > list.capacity || packing.words_each() != list.packing().words_each())
    return move_to_new_place(query, merged, std::min(goal_.count, merged.size() * 3 / 2));
  packing.pack(merged, list.words);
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
  copy.offsets.reserve(lists_.size() + 1);
  for (std::size_t query = 0; query < lists_.size(); ++query) {
    constexpr std::size_t kAhead = 12;
    if (query + kAhead < lists_.size()) prefetch_list(query + kAhead);
    copy.push_back((*this)[query]);
  }
  return copy;
}

void merge_nearest(std::span<const Neighbor> first, std::span<const Neighbor> second, std::size_t count,
                   Buffer<Neighbor>& out) {
  out.resize(first.size() + second.size());
  std::ranges::merge(first, second, out.begin());
  out.resize(std::min(out.size(), count));
}

}  // namespace rankcover
