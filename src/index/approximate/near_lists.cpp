#include "src/index/approximate/near_lists.h"

#include <thread>

#include "src/core/parallel.h"
#include "src/distance/kernels/selection.h"

namespace rankcover {
namespace {

// Keeps each row once, with its least key. Returns how many there are.
std::size_t drop_repeats(float* keys, Row* rows, std::size_t count) {
  thread_local std::vector<std::uint32_t> storage;
  storage.assign(std::bit_ceil(4 * count + 2), 0);
  const std::span<std::uint32_t> places = storage;  // A place plus 1, or 0 for none.
  const int shift = 64 - std::countr_zero(places.size());
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t slot = rows[i] * 0x9E3779B97F4A7C15 >> shift;
    while (places[slot] != 0 && rows[places[slot] - 1] != rows[i]) slot = (slot + 1) & (places.size() - 1);
    const bool fresh = places[slot] == 0;
    const std::uint32_t place = fresh ? kept : places[slot] - 1;
    keys[place] = std::min(keys[i], keys[fresh ? i : place]);
    rows[place] = rows[i];
    places[slot] = place + 1;
    kept += fresh ? 1 : 0;
  }
  return kept;
}

}  // namespace

NearLists::NearLists(std::size_t queries, std::size_t width, Repeats repeats)
    : width_(width),
      capacity_(unbounded() ? 0 : round_up(width + width / 2 + 6, 8)),
      repeats_(repeats),
      shared_(thread_count() > 1),
      heads_(queries),
      entries_{Buffer<float>(queries * capacity_), Buffer<Row>(queries * capacity_)},
      unbounded_(unbounded() ? queries : 0) {}

void NearLists::offer(std::size_t query, std::span<const float> keys, const Row* rows) {
  Head& head = heads_[query];
  while (shared_ && head.busy.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
  const std::size_t total = head.count + keys.size();
  const bool first_cut = total >= width_ && limit(query) == kNoLimit;
  // A growing list is rid of its repeats whenever it doubles.
  const bool full = unbounded() ? total > 64 && total > unbounded_[query].rows.size() : total > capacity_;
  if (first_cut || full) {
    shorten(query, keys, rows, false);
  } else {
    append(query, keys, rows);
  }
  head.busy.clear(std::memory_order_release);
}

void NearLists::append(std::size_t query, std::span<const float> keys, const Row* rows) {
  Head& head = heads_[query];
  Entries& list = unbounded() ? unbounded_[query] : entries_;
  if (const std::size_t total = head.count + keys.size(); unbounded() && total > list.rows.size()) {
    list.keys.resize(2 * total);
    list.rows.resize(2 * total);
  }
  float* list_keys = list.keys.data() + query * capacity_;
  Row* list_rows = list.rows.data() + query * capacity_;
  const float most = limit(query);
  std::uint32_t count = head.count;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    list_keys[count] = keys[i];
    list_rows[count] = rows[i];
    count += keys[i] <= most ? 1 : 0;
  }
  head.settled = head.settled && count == head.count;
  head.count = count;
}

void NearLists::shorten(std::size_t query, std::span<const float> keys, const Row* rows, bool sort) {
  thread_local Entries storage;
  Entries& all = storage;
  Head& head = heads_[query];
  all.keys.resize(std::max(all.keys.size(), head.count + keys.size() + 2 * kVector));
  all.rows.resize(all.keys.size());
  std::ranges::copy(this->keys(query), all.keys.data());
  std::ranges::copy(this->rows(query), all.rows.data());
  float most = limit(query);
  std::size_t count = head.count;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    all.keys[count] = keys[i];
    all.rows[count] = rows[i];
    count += keys[i] <= most ? 1 : 0;
  }

  if (repeats_ == Repeats::kPossible) count = drop_repeats(all.keys.data(), all.rows.data(), count);
  if (count >= width_ && (!sort || count > 2 * kVector))
    count = cut_shortlist(all.keys.data(), all.rows.data(), count, width_, KeyScale{}, 0, most);
  // Ties can keep a list too long to leave room for more.
  sort = sort || (!unbounded() && 2 * count > width_ + capacity_);
  if (sort) {
    sort_shortlist(all.keys.data(), all.rows.data(), count);
    count = std::min(count, width_);
    if (count == width_) most = all.keys[count - 1];
  }

  set_limit(query, most);
  Entries& list = unbounded() ? unbounded_[query] : entries_;
  if (unbounded() && !sort) {
    list.keys.resize(2 * count);
    list.rows.resize(2 * count);
  }
  std::copy_n(all.keys.data(), count, list.keys.data() + query * capacity_);
  std::copy_n(all.rows.data(), count, list.rows.data() + query * capacity_);
  head.count = static_cast<std::uint32_t>(count);
  head.settled = sort;
}

void NearLists::settle(std::size_t query) {
  if (!heads_[query].settled) shorten(query, {}, nullptr, true);
}

void NearLists::settle_all() {
  parallel_ranges(size(), 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t query = begin; query < end; ++query) settle(query);
  });
}

}  // namespace rankcover
