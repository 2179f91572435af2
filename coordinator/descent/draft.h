// A graph in the making: each point's best candidates so far, among the points of all ranks.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"
#include "src/index/approximate/visits.h"

namespace rankcover {

// Some of this rank's points, each with a list of what it wants from one other rank.
struct Wishes {
  Buffer<Row> points;
  RowLists lists;

  void add(Row point, Row wish) { lists.add_for(points, point, wish); }
};

// Settled lists, end to end.
struct Finds {
  RowLists numbers;
  Buffer<float> keys;

  // Takes the lists in [begin, end).
  void append(const NearLists& lists, std::size_t begin, std::size_t end);
  // Offers each list to that of one of the points.
  void offer(std::span<const Row> points, NearLists& lists) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(numbers, keys);
  }
};

// Points are numbered across the ranks, in rank order. Rows never move for good: a point visits the rank that
// holds those it is to be compared with.
class Draft {
 public:
  static constexpr std::size_t kMostPoints = 4'000'000'000;

  // Collective. The transport and the shard outlive the draft.
  Draft(Transport& transport, Shard& shard);

  [[nodiscard]] Transport& transport() const { return transport_; }
  [[nodiscard]] const Shard& shard() const { return shard_; }
  [[nodiscard]] std::size_t size() const { return own_.size(); }
  [[nodiscard]] std::size_t total() const { return firsts_.back(); }
  [[nodiscard]] Row first() const { return first_; }
  [[nodiscard]] bool owns(Row number) const { return number - first_ < size(); }
  // A point's rank, and its row there.
  [[nodiscard]] std::pair<std::size_t, Row> locate(Row number) const;
  // This rank's points. Needs size() above 0.
  [[nodiscard]] const QuerySet& queries() const { return *queries_; }

  // Makes the lists at least this wide.
  void widen(std::size_t width);

  // Collective. Calls `step` with consecutive pieces of `points`, equally often on every rank. A piece's
  // travelling rows, each with `numbers` more, take a bounded number of bytes.
  void in_pieces(std::span<const Row> points, std::size_t numbers,
                 const std::function<void(std::span<const Row>)>& step) const;
  // Adds a wish for the points that `numbers` names on other ranks, to each of those ranks.
  void wish_for(Row point, std::span<const Row> numbers, std::vector<Wishes>& by_rank) const;

  // Offers guests' lists what they wish for from this rank's points, under those points' numbers.
  using Serve = std::function<Work(const QuerySet& guests, const RowLists& wishes, NearLists& lists)>;
  // Collective. Sends each rank the points that wish something of it, and offers them what comes back.
  void consult(const std::vector<Wishes>& by_rank, const Serve& serve);

  // Collective. Some points' best candidates, ranked by the reference function.
  [[nodiscard]] Answers answers(std::span<const Row> points);

  // The same as one list for each of the points, which may repeat.
  [[nodiscard]] NeighborLists answers_of(std::span<const Row> points);
  // Whether a point has as many candidates as its answer needs.
  [[nodiscard]] bool is_full(Row point) const {
    return lists.rows(point).size() >= std::min(shard_.setting().goal.count, total());
  }

  // What a checkpoint keeps, between rounds.
  struct State {
    Finds finds;
    std::size_t width;
    Buffer<Row> order;
    Work work;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(finds, width, order, work);
    }
  };
  [[nodiscard]] State state() const;
  void restore(const State& state);

  NearLists lists;
  Buffer<Row> order;  // This rank's points, near ones together.
  Work work;

 private:
  struct Guests;
  [[nodiscard]] Guests exchange(const std::vector<Wishes>& by_rank) const;
  [[nodiscard]] std::span<const Row> finalists(Row point) const {
    return lists.rows(point).first(std::min(verified_, lists.rows(point).size()));
  }
  void verify_own(std::span<const Row> points, Answers& answers);

  Transport& transport_;
  Shard& shard_;
  Buffer<Row> own_;
  std::vector<std::size_t> firsts_{0};
  Row first_ = 0;
  double row_bytes_ = 0;
  std::size_t verified_ = 0;  // How many of a list's candidates may be among the answer.
  std::unique_ptr<QuerySet> queries_;
};

}  // namespace rankcover
