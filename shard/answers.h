// The neighbours found so far for each of some queries.
#pragma once

#include <span>
#include <vector>

#include "shard/packed_list.h"
#include "src/core/prefetch.h"

namespace rankcover {

class Answers {
 public:
  // `expected` is a guess at the number of neighbours in all.
  Answers(std::size_t queries, Goal goal, std::size_t expected);

  // Valid until this thread next reads or merges a list here.
  [[nodiscard]] std::span<const Neighbor> operator[](std::size_t query) const;
  [[nodiscard]] std::size_t size_of(std::size_t query) const { return lists_[query].size; }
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
    const List& list = lists_[query];
    const std::size_t words = list.size * list.packing().words_each();
    for (std::size_t i = 0; i < words; i += 16) fetch_early(list.words + i);
    fetch_early(list.words + words);
  }

 private:
  struct List {
    std::uint32_t* words;
    std::uint32_t size;
    std::uint32_t capacity : 30;  // In neighbours.
    bool long_ids : 1;
    bool long_distances : 1;

    [[nodiscard]] Packing packing() const { return {long_ids, long_distances}; }
  };
  // One thread's storage. Lists that outgrow their place move on and leave it unused.
  struct alignas(64) Arena {
    std::vector<Buffer<std::uint32_t>> blocks;
    std::span<std::uint32_t> free;
    Packing packing;  // It only widens, so that few lists move for that.
    Buffer<Neighbor> merged;
    mutable Buffer<Neighbor> unpacked;
  };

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
