// The neighbours found so far for each of some queries.
#pragma once

#include <span>
#include <vector>

#include "src/core/neighbor.h"
#include "src/core/prefetch.h"

namespace rankcover {

class Answers {
 public:
  // `expected` is a guess at the number of neighbours in all.
  Answers(std::size_t queries, Goal goal, std::size_t expected);

  [[nodiscard]] std::span<const Neighbor> operator[](std::size_t query) const {
    return {lists_[query].neighbors, lists_[query].size};
  }
  // What a neighbour from elsewhere must not exceed to join the query's list.
  [[nodiscard]] Neighbor bound(std::size_t query) const;

  // Threads may change different lists at once. Neighbours come sorted.
  void set(std::size_t query, std::span<const Neighbor> neighbors);
  void merge(std::size_t query, std::span<const Neighbor> more);
  // Takes over the other's lists, which are for queries that have none here.
  void absorb(Answers&& other);
  // A copy of them all.
  [[nodiscard]] NeighborLists lists() const;

  void prefetch_entry(std::size_t query) const { fetch_early(&lists_[query]); }
  void prefetch_list(std::size_t query) const {
    const std::span<const Neighbor> list = (*this)[query];
    for (std::size_t i = 0; i < list.size(); i += 4) fetch_early(&list[i]);
    fetch_early(list.data() + list.size());
  }

 private:
  struct List {
    Neighbor* neighbors;
    std::uint32_t size;
    std::uint32_t capacity;
  };
  // One thread's storage. Lists that outgrow their place move on and leave it unused.
  struct alignas(64) Arena {
    std::vector<Buffer<Neighbor>> blocks;
    std::span<Neighbor> free;
    Buffer<Neighbor> merged;
  };

  Neighbor* allocate(Arena& arena, std::size_t count) const;
  void move_to_new_place(std::size_t query, std::span<const Neighbor> neighbors, std::size_t capacity);

  Goal goal_;
  std::size_t block_size_;
  Buffer<List> lists_;
  std::vector<Arena> arenas_;
};

// Writes the first `count` of two sorted lists' merger to `out`.
void merge_nearest(std::span<const Neighbor> first, std::span<const Neighbor> second, std::size_t count,
                   Buffer<Neighbor>& out);

}  // namespace rankcover
