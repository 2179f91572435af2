// For each of many queries, the rows with the smallest keys met so far.
#pragma once

#include <atomic>
#include <vector>

#include "src/distance/lanes.h"

namespace rankcover {

// A settled list is the best rows by (key, row), each with its least key, in whatever order they were
// offered. That is why threads cannot change a result.
class NearLists {
 public:
  enum class Repeats : std::uint8_t { kNever, kPossible };

  // A width of Goal::kAll keeps every row within a list's limit.
  NearLists(std::size_t queries, std::size_t width, Repeats repeats);

  [[nodiscard]] std::size_t size() const { return heads_.size(); }
  [[nodiscard]] std::size_t width() const { return width_; }
  // No larger key can join the list.
  [[nodiscard]] float limit(std::size_t query) const {
    return heads_[query].limit.load(std::memory_order_relaxed);
  }
  void set_limit(std::size_t query, float limit) {
    heads_[query].limit.store(limit, std::memory_order_relaxed);
  }
  void prefetch(std::size_t query) const { fetch_early(&heads_[query]); }

  // Threads may offer to any lists at once. Keys above the limit are passed over.
  void offer(std::size_t query, std::span<const float> keys, const Row* rows);
  // Sorts a list and cuts it to the width, after which it can be read.
  void settle(std::size_t query);
  void settle_all();

  [[nodiscard]] std::span<const Row> rows(std::size_t query) const {
    return {entries(query).rows.data() + query * capacity_, heads_[query].count};
  }
  [[nodiscard]] std::span<const float> keys(std::size_t query) const {
    return {entries(query).keys.data() + query * capacity_, heads_[query].count};
  }

  // The keys of a list of bounded width that takes no more offers. It is then no longer sorted.
  [[nodiscard]] float* keys_to_mend(std::size_t query) { return &entries_.keys[query * capacity_]; }

 private:
  struct Head {
    std::atomic<float> limit = kNoLimit;
    std::uint32_t count = 0;
    std::atomic_flag busy;
    bool settled = true;
  };
  struct Entries {
    Buffer<float> keys;
    Buffer<Row> rows;
  };

  [[nodiscard]] bool unbounded() const { return width_ == Goal::kAll; }
  [[nodiscard]] const Entries& entries(std::size_t query) const {
    return unbounded() ? unbounded_[query] : entries_;
  }
  void append(std::size_t query, std::span<const float> keys, const Row* rows);
  // Takes the list together with `keys` and `rows`, and leaves a shorter one.
  void shorten(std::size_t query, std::span<const float> keys, const Row* rows, bool sort);

  std::size_t width_;
  std::size_t capacity_;
  Repeats repeats_;
  bool shared_;
  Buffer<Head> heads_;
  Entries entries_;                 // `capacity_` for each list,
  std::vector<Entries> unbounded_;  // or else lists that grow.
};

}  // namespace rankcover
