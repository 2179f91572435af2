#include "coordinator/descent/draft.h"

#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/index/approximate/approximate_index.h"

namespace rankcover {
namespace {

// Keys from different ranks meet in one list, where those that are too small would crowd out nearer points.
Work mend_clamped_keys(const QuerySet& guests, Row first, NearLists& lists) {
  return sum_work(guests.size(), 256, [&](std::size_t begin, std::size_t end, Work& work) {
    std::vector<Row> rows;
    for (std::size_t guest = begin; guest < end; ++guest) {
      if (!guests.clamped(guest)) continue;
      rows.clear();
      for (const Row number : lists.rows(guest)) rows.push_back(number - first);
      guests.QuerySet::measure(guest, rows, lists.keys_to_mend(guest), work);
    }
  });
}

struct ShardFacts {
  std::size_t points;
  std::size_t bytes;
  bool rough;
};

}  // namespace

void Finds::append(const NearLists& lists, std::size_t begin, std::size_t end) {
  for (std::size_t list = begin; list < end; ++list) {
    numbers.push_back(lists.rows(list));
    keys.insert(keys.end(), lists.keys(list).begin(), lists.keys(list).end());
  }
}

void Finds::offer(std::span<const Row> points, NearLists& lists) const {
  parallel_ranges(numbers.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      lists.offer(points[i], std::span(keys).subspan(numbers.starts[i], numbers[i].size()),
                  numbers[i].data());
  });
}

// Points from one rank, or from all together.
struct Draft::Guests {
  Points points;
  Buffer<float> limits;
  RowLists wishes;
  std::vector<std::size_t> firsts{0};  // Where each rank's start, once they are together.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(points, limits, wishes);
  }
};

Draft::Draft(Transport& transport, Shard& shard)
    : lists(shard.points().size(), 0, NearLists::Repeats::kPossible),
      order(all_rows(shard.points().size())),
      transport_(transport),
      shard_(shard),
      own_(order) {
  const Space* space = shard.chosen().space.get();
  bool rough = false;
  for (const ShardFacts& facts : gather_all(transport, ShardFacts{size(), shard.points().bytes().size(),
                                                                  space != nullptr && space->rough()})) {
    firsts_.push_back(firsts_.back() + facts.points);
    row_bytes_ += static_cast<double>(facts.bytes);
    rough = rough || facts.rough;
  }
  agree(transport, [&] {
    if (total() > kMostPoints)
      throw InputError("--index descent takes at most {} different rows, not {}; use rct", kMostPoints,
                       total());
  });
  row_bytes_ /= static_cast<double>(total() + 1);
  first_ = static_cast<Row>(firsts_[transport.rank()]);
  verified_ = list_width(rough, std::min(shard.setting().goal.count, total()));
  widen(verified_);
  if (space != nullptr) queries_ = space->encode(shard.points(), own_);
}

std::pair<std::size_t, Row> Draft::locate(Row number) const {
  const auto after = std::ranges::upper_bound(firsts_, number);
  return {after - firsts_.begin() - 1, number - *(after - 1)};
}

void Draft::widen(std::size_t width) {
  if (width <= lists.width()) return;
  NearLists wider(size(), width, NearLists::Repeats::kPossible);
  parallel_ranges(lists.width() == 0 ? 0 : size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t point = begin; point < end; ++point)
      wider.offer(point, lists.keys(point), lists.rows(point).data());
  });
  lists = std::move(wider);
  lists.settle_all();
}

void Draft::in_pieces(std::span<const Row> points, std::size_t numbers,
                      const std::function<void(std::span<const Row>)>& step) const {
  if (transport_.size() == 1) return step(points);
  constexpr double kBytes = 1 << 25;
  const double each = 4 * static_cast<double>(numbers) +
                      row_bytes_ * static_cast<double>(std::min(transport_.size() - 1, numbers));
  const std::size_t most = most_over_ranks(transport_, points.size());
  const auto pieces =
      static_cast<std::size_t>(std::ceil(static_cast<double>(most) / std::max(256.0, kBytes / each)));
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const std::size_t begin = piece * points.size() / pieces;
    step(points.subspan(begin, (piece + 1) * points.size() / pieces - begin));
  }
}

void Draft::wish_for(Row point, std::span<const Row> numbers, std::vector<Wishes>& by_rank) const {
  for (const Row number : numbers) {
    if (owns(number)) continue;
    const auto [rank, row] = locate(number);
    by_rank[rank].add(point, row);
  }
}

Draft::Guests Draft::exchange(const std::vector<Wishes>& by_rank) const {
  std::vector<Guests> requests(by_rank.size());
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    requests[rank] = {shard_.points().gather(by_rank[rank].points), {}, by_rank[rank].lists};
    for (const Row point : by_rank[rank].points) requests[rank].limits.push_back(lists.limit(point));
  }
  Guests guests;
  for (Guests& request : trade(transport_, std::move(requests))) {
    if (guests.limits.empty()) {
      request.firsts = std::move(guests.firsts);
      guests = std::move(request);
    } else if (!request.limits.empty()) {
      guests.points.append(request.points);
      guests.limits.insert(guests.limits.end(), request.limits.begin(), request.limits.end());
      for (std::size_t i = 0; i < request.wishes.size(); ++i) guests.wishes.push_back(request.wishes[i]);
    }
    guests.firsts.push_back(guests.limits.size());
  }
  return guests;
}

void Draft::consult(const std::vector<Wishes>& by_rank, const Serve& serve) {
  if (transport_.size() == 1) return;
  const Guests guests = exchange(by_rank);
  const Buffer<Row> all = all_rows(guests.limits.size());
  NearLists found(all.size(), lists.width(), NearLists::Repeats::kPossible);
  for (const Row guest : all) found.set_limit(guest, guests.limits[guest]);
  if (!all.empty()) {
    const std::unique_ptr<QuerySet> encoded = queries_->space().encode(guests.points, all);
    work += serve(*encoded, guests.wishes, found);
    found.settle_all();
    work += mend_clamped_keys(*encoded, first_, found);
  }

  std::vector<Finds> replies(by_rank.size());
  for (std::size_t rank = 0; rank < replies.size(); ++rank)
    replies[rank].append(found, guests.firsts[rank], guests.firsts[rank + 1]);
  replies = trade(transport_, std::move(replies));
  for (std::size_t rank = 0; rank < replies.size(); ++rank) replies[rank].offer(by_rank[rank].points, lists);
}

Draft::State Draft::state() const {
  State state{{}, lists.width(), order, work};
  state.finds.append(lists, 0, size());
  return state;
}

void Draft::restore(const State& state) {
  widen(state.width);
  state.finds.offer(own_, lists);
  lists.settle_all();
  order = state.order;
  work = state.work;
}

void Draft::verify_own(std::span<const Row> points, Answers& answers) {
  work += sum_work(points.size(), kLanes, [&](std::size_t begin, std::size_t end, Work& done) {
    NeighborLists found;
    std::vector<Row> rows;
    for (const Row point : points.subspan(begin, end - begin)) {
      rows.clear();
      for (const Row number : finalists(point)) {
        if (owns(number)) rows.push_back(number - first_);
      }
      verify(*queries_, point, rows, shard_.setting().goal.count, kInfinity, found, done);
    }
    shard_.identify(found);
    for (std::size_t i = begin; i < end; ++i) answers.set(points[i], found[i - begin]);
  });
}

Answers Draft::answers(std::span<const Row> points) {
  const Goal goal = shard_.setting().goal;
  Answers answers(size(), goal, points.size() * goal.count);
  verify_own(points, answers);
  if (transport_.size() == 1) return answers;
  in_pieces(points, verified_, [&](std::span<const Row> some) {
    std::vector<Wishes> by_rank(transport_.size());
    for (const Row point : some) wish_for(point, finalists(point), by_rank);
    const Guests guests = exchange(by_rank);
    const Buffer<Row> all = all_rows(guests.limits.size());
    const std::unique_ptr<QuerySet> encoded =
        all.empty() ? nullptr : queries_->space().encode(guests.points, all);
    std::vector<NeighborLists> replies(by_rank.size());
    std::vector<Work> done(by_rank.size());
    parallel_for(replies.size(), [&](std::size_t rank) {
      for (std::size_t guest = guests.firsts[rank]; guest < guests.firsts[rank + 1]; ++guest)
        verify(*encoded, guest, guests.wishes[guest], goal.count, kInfinity, replies[rank], done[rank]);
      if (replies[rank].size() != 0) shard_.identify(replies[rank]);
    });
    replies = trade(transport_, std::move(replies));
    for (std::size_t rank = 0; rank < replies.size(); ++rank) {
      work += done[rank];
      for (std::size_t i = 0; i < replies[rank].size(); ++i)
        answers.merge(by_rank[rank].points[i], replies[rank][i]);
    }
  });
  return answers;
}

NeighborLists Draft::answers_of(std::span<const Row> points) {
  std::vector<Row> distinct(points.begin(), points.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

  const Answers found = answers(distinct);
  NeighborLists in_order;
  for (const Row point : points) in_order.push_back(found[point]);
  return in_order;
}

}  // namespace rankcover
