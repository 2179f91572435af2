#include "src/index/approximate/visits.h"

#include "src/core/parallel.h"
#include "src/distance/kernels/selection.h"

namespace rankcover {
namespace {

// One thread's packet, and what it has found.
class Visitor {
 public:
  Visitor(const QuerySet& queries, NearLists& lists, Row first_row)
      : queries_(queries),
        lists_(lists),
        first_row_(first_row),
        enough_(lists.width() == Goal::kAll ? 256 : 2 * lists.width() + 32),
        visit_cycles_(visit_cycles(queries.space())),
        packet_(queries.space().make_packet()),
        hits_(enough_ + kTileRows) {}

  void scan(std::span<const Row> visitors, const Tiles& tiles, std::size_t begin, std::size_t end) {
    work().cycles += visit_cycles_ * static_cast<double>(visitors.size());
    for (std::size_t first = 0; first < visitors.size(); first += kLanes) {
      const std::span<const Row> lanes = visitors.subspan(first, std::min(kLanes, visitors.size() - first));
      for (const Row query : lanes) lists_.prefetch(query);
      queries_.fill(*packet_, lanes);
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) limits_[lane] = lists_.limit(lanes[lane]);
      LaneMask holding = 0;
      for (std::size_t tile = begin; tile < end; ++tile) {
        LaneMask grown = tiles.scan(*packet_, first_lanes(lanes.size()), tile, {limits_.data()}, hits_);
        holding |= grown;
        while (grown != 0) {
          if (const std::size_t lane = pop_lane(grown); hits_.counts[lane] >= enough_) hand_over(lane, lanes);
        }
      }
      while (holding != 0) hand_over(pop_lane(holding), lanes);
    }
  }

  // Packing a row costs as much as measuring it for a few queries. Unless both ways give the same keys, the
  // choice must not depend on the batch.
  void meet(std::span<const Row> visitors, std::span<const Row> members) {
    if (members.size() < 4 || (visitors.size() < 6 && queries_.measures_like_tiles())) {
      for (const Row query : visitors) visit_rows(queries_, query, members, lists_, work(), first_row_);
      return;
    }
    const std::unique_ptr<Tiles> tiles = queries_.space().pack(TileLayout(members));
    work().cycles += visit_cycles_ * static_cast<double>(members.size());
    scan(visitors, *tiles, 0, tiles->layout().size());
  }

  [[nodiscard]] Work& work() const { return packet_->work; }

 private:
  void hand_over(std::size_t lane, std::span<const Row> lanes) {
    std::size_t count = std::exchange(hits_.counts[lane], 0);
    if (count == 0) return;
    // One bucket's hits have no repeats, so they can be cut before the list looks for any.
    if (count / 2 > lists_.width())
      count = cut_shortlist(hits_.keys(lane), hits_.rows(lane), count, lists_.width(), KeyScale{}, 0,
                            limits_[lane]);
    if (first_row_ != 0) {
      for (Row& row : std::span(hits_.rows(lane), count)) row += first_row_;
    }
    lists_.offer(lanes[lane], {hits_.keys(lane), count}, hits_.rows(lane));
    limits_[lane] = lists_.limit(lanes[lane]);
  }

  PerLane<float> limits_{};
  const QuerySet& queries_;
  NearLists& lists_;
  Row first_row_;
  std::size_t enough_;  // So many hits are worth handing over for a lower limit.
  double visit_cycles_;
  std::unique_ptr<Packet> packet_;
  Shortlists hits_;
};

// Threads take equal runs of visits, since one bucket may have most of them. The runs do not depend on the
// thread count.
template <class Visit>
Work for_each_bucket(const QuerySet& queries, const RowLists& visitors, NearLists& lists, Row first_row,
                     const Visit& visit) {
  const std::size_t visits = visitors.items.size();
  const std::size_t grain = std::clamp<std::size_t>(visits / 32, 256, 8192);
  std::vector<std::unique_ptr<Visitor>> threads(thread_count());
  return sum_work(visits, grain, [&](std::size_t begin, std::size_t end, Work& work) {
    std::unique_ptr<Visitor>& visitor = threads[thread_number()];
    if (!visitor) visitor = std::make_unique<Visitor>(queries, lists, first_row);
    auto bucket =
        static_cast<std::size_t>(std::ranges::upper_bound(visitors.starts, begin) - visitors.starts.begin()) -
        1;
    for (std::size_t next = begin; next < end; ++bucket) {
      const std::size_t stop = std::min(end, visitors.starts[bucket + 1]);
      if (stop > next) visit(*visitor, bucket, std::span(visitors.items).subspan(next, stop - next));
      next = stop;
    }
    work = std::exchange(visitor->work(), {});
  });
}

}  // namespace

Work sum_work(std::size_t count, std::size_t grain,
              const std::function<void(std::size_t, std::size_t, Work&)>& run) {
  std::vector<Work> pieces(count / grain + 1);
  parallel_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    Work work;
    run(begin, end, work);
    pieces[begin / grain] = work;
  });
  Work sum;
  for (const Work& piece : pieces) sum += piece;
  return sum;
}

PackedBuckets::PackedBuckets(const Space& space, const RowLists& members) : first_tiles{0} {
  TileLayout layout;
  layout.reserve(members.items.size() + members.size() * kVector);
  for (std::size_t bucket = 0; bucket < members.size(); ++bucket) {
    layout.add(members[bucket]);
    first_tiles.push_back(layout.size());
  }
  tiles = space.pack(std::move(layout));
}

Work visit_buckets(const QuerySet& queries, const RowLists& visitors, const PackedBuckets& buckets,
                   NearLists& lists) {
  return for_each_bucket(
      queries, visitors, lists, 0, [&](Visitor& visitor, std::size_t bucket, std::span<const Row> some) {
        visitor.scan(some, *buckets.tiles, buckets.first_tiles[bucket], buckets.first_tiles[bucket + 1]);
      });
}

Work visit_buckets(const QuerySet& queries, const RowLists& visitors, const RowLists& members,
                   NearLists& lists, Row first_row) {
  // A piece stays in the cache while its visitors pass.
  constexpr std::size_t kPiece = 16 * kTileRows;
  return for_each_bucket(queries, visitors, lists, first_row,
                         [&](Visitor& visitor, std::size_t bucket, std::span<const Row> some) {
                           const std::span<const Row> rows = members[bucket];
                           for (std::size_t first = 0; first < rows.size(); first += kPiece)
                             visitor.meet(some, rows.subspan(first, std::min(kPiece, rows.size() - first)));
                         });
}

void visit_rows(const QuerySet& queries, std::size_t query, std::span<const Row> rows, NearLists& lists,
                Work& work, Row first_row) {
  thread_local Buffer<float> key_storage;
  thread_local Buffer<Row> row_storage;
  key_storage.resize(rows.size());
  row_storage.resize(rows.size());
  float* keys = key_storage.data();
  Row* near = row_storage.data();
  queries.measure(query, rows, keys, work);
  const float limit = lists.limit(query);
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    keys[count] = keys[i];
    near[count] = rows[i] + first_row;
    count += keys[i] <= limit ? 1 : 0;
  }
  if (count != 0) lists.offer(query, {keys, count}, near);
}

void drop_most_repeats(Buffer<Row>& rows, std::size_t known) {
  constexpr Row kNone = ~Row{0};
  thread_local std::vector<Row> storage;
  const std::size_t size = std::bit_ceil(8 * rows.size() + 2);
  if (storage.size() < size) storage.resize(size, kNone);
  Row* last_seen = storage.data();
  const auto slot_of = [last_seen, shift = 64 - std::countr_zero(size)](Row row) -> Row& {
    return last_seen[row * 0x9E3779B97F4A7C15 >> shift];
  };
  for (std::size_t i = 0; i < known; ++i) slot_of(rows[i]) = rows[i];
  std::size_t kept = known;
  for (std::size_t i = known; i < rows.size(); ++i) {
    const Row row = rows[kept] = rows[i];
    kept += std::exchange(slot_of(row), row) != row ? 1 : 0;
  }
  rows.resize(kept);
  for (const Row row : rows) slot_of(row) = kNone;
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(known));
}

double visit_cycles(const Space& space) { return 100 + 16 * space.cycles_per_pair(); }

}  // namespace rankcover
