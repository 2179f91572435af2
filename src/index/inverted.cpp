// Inverted lists for sparse rows: a query adds its products to a sum for each row that shares a column with
// it.
#include <cmath>

#include "src/core/sampling.h"
#include "src/distance/kernels/sparse_sweep.h"
#include "src/distance/spaces/postings.h"
#include "src/index/index_entry.h"
#include "src/index/unrelated_rows.h"

namespace rankcover {
namespace {

// A column that one row in this many holds is quicker as a plain array than as a list.
constexpr std::size_t kFrequentOneIn = 6;
// With a posting for one row in this many, sweeping all the sums is quicker than finding the touched ones.
constexpr std::size_t kSweepOneIn = 32;
// The sums of a block stay in the first-level cache, and its lists in the second while all the lanes pass.
constexpr std::size_t kBlockRows = 8 * kSweepRows;

// The part of a list that a query has yet to add.
struct Cursor {
  const Posting* next;
  const Posting* end;
  float query_weight;
};

// Adds the postings of the rows from `first`, where `sums` starts, up to `end`.
void add_postings(std::span<Cursor> cursors, Row first, Row end, float* sums) {
  constexpr std::size_t kListsAhead = 4;
  constexpr std::ptrdiff_t kAtOnce = 8;
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    const Cursor& upcoming = cursors[std::min(i + kListsAhead, cursors.size() - 1)];
    fetch_early(upcoming.next);
    fetch_early(upcoming.next + kAtOnce);
    auto [next, last, weight] = cursors[i];
    const auto add = [&, factor = weight](Posting posting) {
      sums[posting.place - first] += factor * posting.weight;
    };
    for (; last - next >= kAtOnce && next[kAtOnce - 1].place < end; next += kAtOnce) {
      fetch_early(next + 4 * kAtOnce);
      for (std::ptrdiff_t j = 0; j < kAtOnce; ++j) add(next[j]);
    }
    for (; next != last && next->place < end; ++next) add(*next);
    cursors[i].next = next;
  }
}

// How one query meets the index.
struct Plan {
  std::vector<Cursor> lists;
  std::vector<FrequentColumn> frequent;
  float frequent_length = 0;
  std::size_t postings = 0;
};

struct Scratch {
  std::array<Plan, kLanes> plans;
  Buffer<float> sums;  // All untouched between queries.
  SweepHits hits;
};

class Inverted final : public Index {
 public:
  explicit Inverted(const SparseSpace& space)
      : space_(space),
        size_(static_cast<Row>(space.points().size())),
        stride_(round_up(size_, kVector)),
        groups_(all_rows(size_)),
        postings_(space, all_rows(size_)),
        unrelated_(space, postings_.terms()) {
    spread_frequent_columns();
  }

  const TileLayout& groups() const override { return groups_; }

  void search(Collector& collector, std::optional<std::size_t> /*home*/) const override {
    thread_local Scratch scratch;
    scratch.sums.resize(std::max(scratch.sums.size(), stride_), kUntouched);
    auto& packet = static_cast<SparsePacket&>(collector.packet());
    LaneMask sweeping = 0;
    for (std::size_t lane = 0; lane < packet.rows().size(); ++lane) {
      Plan& plan = scratch.plans[lane];
      make_plan(packet, lane, plan);
      if (plan.frequent.empty() && plan.postings < size_ / kSweepOneIn) {
        packet.work.add_pairs(plan.postings, 6);
        follow_lists(collector, lane, plan, scratch.sums.data());
      } else {
        packet.work.add_pairs(size_, 0.2 + 2 * static_cast<double>(plan.postings) / size_);
        sweeping |= lane_bit(lane);
      }
    }
    for (std::size_t first = 0; sweeping != 0 && first < size_; first += kBlockRows) {
      for (LaneMask left = sweeping; left != 0;)
        sweep_block(collector, pop_lane(left), static_cast<Row>(first), scratch);
    }
    for (std::size_t lane = 0; lane < packet.rows().size(); ++lane) unrelated_.offer(collector, lane);
  }

 private:
  [[nodiscard]] bool is_frequent(std::size_t list) const {
    return postings_[list].size() * kFrequentOneIn >= stride_;
  }

  void spread_frequent_columns() {
    for (std::uint32_t list = 0; list < postings_.lists(); ++list) {
      if (is_frequent(list)) frequent_lists_.add(list);
    }
    frequent_weights_.assign(frequent_lists_.size() * stride_, 0);
    Buffer<double> squares(stride_, 0);
    for (std::uint32_t list = 0; list < postings_.lists(); ++list) {
      if (!is_frequent(list)) continue;
      float* weights = frequent_weights_.data() + frequent_start(list);
      for (const auto [row, weight] : postings_[list]) {
        weights[row] = weight;
        squares[row] += static_cast<double>(weight) * weight;
      }
    }
    frequent_lengths_.resize(stride_);
    std::ranges::transform(squares, frequent_lengths_.begin(), root_rounded_up);
  }

  [[nodiscard]] std::size_t frequent_start(std::uint32_t list) const {
    return (frequent_lists_[list] - 1) * stride_;
  }
  static float root_rounded_up(double squares) {
    return static_cast<float>(std::sqrt(squares) * (1 + 0x1p-22));
  }

  void make_plan(const SparsePacket& packet, std::size_t lane, Plan& plan) const {
    plan.lists.clear();
    plan.frequent.clear();
    plan.postings = 0;
    double squares = 0;
    const SparseRow entries = packet.entries(lane);
    // A loop of its own lets the look-ups miss the cache together.
    thread_local std::vector<std::uint32_t> lists;
    lists.resize(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i)
      postings_.prefetch(lists[i] = postings_.list_of(entries[i].column));
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const std::uint32_t list = lists[i];
      const float weight = packet.weights(lane)[i];
      if (is_frequent(list)) {
        plan.frequent.push_back({frequent_weights_.data() + frequent_start(list), weight});
        squares += static_cast<double>(weight) * weight;
      } else {
        plan.lists.push_back({postings_[list].data(), std::to_address(postings_[list].end()), weight});
        plan.postings += postings_[list].size();
      }
    }
    plan.frequent_length = root_rounded_up(squares);
  }

  // Takes time only for the postings, however many rows there are.
  void follow_lists(Collector& collector, std::size_t lane, const Plan& plan, float* sums) const {
    const float term = static_cast<const SparsePacket&>(collector.packet()).term(lane);
    thread_local std::vector<Cursor> spent;
    spent = plan.lists;
    add_postings(spent, 0, size_, sums);
    for (const Cursor& cursor : plan.lists) {
      for (const auto [row, weight] : std::span(cursor.next, cursor.end)) {
        const float sum = std::exchange(sums[row], kUntouched);
        if (!is_untouched(sum)) collector.offer(lane, space_.key(term + postings_.terms()[row], sum), row);
      }
    }
  }

  void sweep_block(Collector& collector, std::size_t lane, Row first, Scratch& scratch) const {
    Plan& plan = scratch.plans[lane];
    const std::size_t count = std::min<std::size_t>(kBlockRows, size_ - first);
    add_postings(plan.lists, first, static_cast<Row>(first + count), scratch.sums.data());

    const SweepRows rows{postings_.terms(), frequent_lengths_.data(),
                         space_.sparse_metric().form() == SparseForm::kOverlap};
    const float term = static_cast<const SparsePacket&>(collector.packet()).term(lane);
    SweepHits& hits = scratch.hits;
    for (std::size_t at = 0; at < count; at += kSweepRows) {
      const SweepQuery query{plan.frequent, plan.frequent_length, term, collector.limits()[lane]};
      sweep_rows(rows, query, static_cast<Row>(first + at), std::min(kSweepRows, count - at),
                 scratch.sums.data() + at, hits);
      for (std::size_t i = 0; i < hits.count; ++i) collector.offer(lane, hits.keys[i], hits.rows[i]);
    }
  }

  const SparseSpace& space_;
  Row size_;
  std::size_t stride_;
  TileLayout groups_;
  Postings postings_;
  UnrelatedRows unrelated_;
  Numbering frequent_lists_;
  Buffer<float> frequent_weights_;  // Column after column.
  Buffer<float> frequent_lengths_;  // Of each row's weights in those columns.
};

std::unique_ptr<Index> build_inverted(const Space& space, const Blueprint& /*blueprint*/) {
  return std::make_unique<Inverted>(dynamic_cast<const SparseSpace&>(space));
}

bool has_sparse_rows(const Metric& metric) { return dynamic_cast<const SparseMetric*>(&metric) != nullptr; }

}  // namespace

IndexEntry inverted_index() {
  return {.name = "inverted",
          .build = build_inverted,
          .needs = {"sparse rows", has_sparse_rows},
          .takes_sketch = false};
}

}  // namespace rankcover
