// Each rank keeps a few blocks of queries under way and serves whatever arrives, so messages overlap with
// searching and memory stays bounded. Where every shard is in reach, this circulates all blocks round the
// ranks.
//
// If no shard can prune, two shards instead meet: each pair of their rows is compared once, half on either
// rank. The lower rank sends its first half of groups to be met by all of the other's, and meets the other's
// rows with its second half.
#include "coordinator/routing.h"

#include <deque>
#include <map>
#include <thread>

#include "coordinator/collectives.h"

namespace rankcover {
namespace {

constexpr std::size_t kBlocksUnderWay = 12;

// A block of queries with their bounds, or the reply to it.
struct Letter {
  std::uint64_t number = 0;
  bool is_reply = false;
  OwnedRows queries;  // With ids only for a meeting.
  std::vector<Neighbor> bounds;
  NeighborLists found;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(number, is_reply, queries, bounds, found);
  }
};

// One rank's part in completing one pass's answers.
class Correspondence {
 public:
  Correspondence(Transport& transport, Shard& shard, Answers& answers, bool meeting)
      : transport_(transport), shard_(shard), answers_(answers), meeting_(meeting) {
    // An approximate answer depends on its bound, which must then not depend on when replies arrive.
    const Goal& goal = shard.setting().goal;
    if (goal.epsilon == 0 && goal.effort == 0) return;
    home_bounds_.resize(shard.points().size());
    for (Row point = 0; point < home_bounds_.size(); ++point) home_bounds_[point] = answers.bound(point);
  }

  // Replies and sending come before serving, so that other ranks are never left without work. A rank that has
  // seen the end first may already be sending its next call's queries, which must not be dropped.
  void run(Errands& errands, const std::function<void(double)>& report) {
    for (bool more = true; more || !under_way_.empty() || !to_serve_.empty() || !transport_.all_finished();) {
      take_mail();
      while (more && under_way_.size() < kBlocksUnderWay) {
        auto errand = errands.next();
        more = errand.has_value();
        if (more) send(errand->first, std::move(errand->second));
      }
      report(errands.fraction_done());
      if (to_serve_.empty()) {
        std::this_thread::yield();
      } else {
        serve(to_serve_.front().first, to_serve_.front().second);
        to_serve_.pop_front();
      }
    }
  }

 private:
  void send(std::size_t rank, std::vector<Row> points) {
    Letter letter{
        .number = sent_++, .queries = {shard_.points().gather(points), {}}, .bounds = {}, .found = {}};
    for (const Row point : points) {
      letter.bounds.push_back(home_bounds_.empty() ? answers_.bound(point) : home_bounds_[point]);
      if (meeting_) letter.queries.ids.push_back(shard_.ids()[point]);
    }
    transport_.post(rank, to_wire(letter));
    under_way_.emplace(letter.number, std::move(points));
  }

  void take_mail() {
    while (to_serve_.size() < 2 * kBlocksUnderWay) {
      const std::optional<Transport::Message> message = transport_.poll();
      if (!message) return;
      auto letter = from_wire<Letter>(message->bytes);
      if (letter.is_reply) {
        merge(letter);
      } else {
        to_serve_.emplace_back(message->source, std::move(letter));
      }
    }
  }

  void merge(const Letter& reply) {
    constexpr std::size_t kAhead = 4;
    const std::vector<Row> points = std::move(under_way_.extract(reply.number).mapped());
    for (const Row point : points) answers_.prefetch_entry(point);
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (i + kAhead < points.size() && !reply.found[i + kAhead].empty())
        answers_.prefetch_list(points[i + kAhead]);
      answers_.merge(points[i], reply.found[i]);
    }
  }

  void serve(std::size_t rank, const Letter& letter) {
    const std::size_t first_group = rank > transport_.rank() ? half_of_groups(shard_) : 0;
    NeighborLists found = meeting_ ? shard_.meet(letter.queries, letter.bounds, first_group, answers_)
                                   : shard_.search(letter.queries.points, letter.bounds);
    transport_.post(rank, to_wire(Letter{letter.number, true, {}, {}, std::move(found)}));
  }

  Transport& transport_;
  Shard& shard_;
  Answers& answers_;
  bool meeting_;
  Buffer<Neighbor> home_bounds_;
  std::uint64_t sent_ = 0;
  std::map<std::uint64_t, std::vector<Row>> under_way_;
  std::deque<std::pair<std::size_t, Letter>> to_serve_;
};

}  // namespace

Router::Router(Transport& transport, Shard& shard)
    : transport_(transport), shard_(shard), map_(transport, shard) {}

void Router::complete(Answers& answers, std::span<const std::uint8_t> wanted, bool all_go,
                      const std::function<void(double)>& report) {
  if (transport_.size() == 1) return;
  const bool meeting = all_go && map_.all_can_meet();
  Errands errands(shard_, map_, answers, wanted, meeting);
  Correspondence(transport_, shard_, answers, meeting).run(errands, report);
}

}  // namespace rankcover
