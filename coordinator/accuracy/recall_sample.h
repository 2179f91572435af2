// Some stored rows or queries with their exact neighbours, by which approximate answers are judged.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"
#include "src/analysis/accuracy.h"

namespace rankcover {

// All members are collective, but for size() and points(). A rank may have any number of shards; they outlive
// the sample.
class RecallSample {
 public:
  // One seed's two samples have no row in common.
  enum class Use : std::uint8_t { kCalibration, kMeasurement };

  // Samples this rank's `outside` queries if it is given them, or else stored rows, for which the goal's
  // count includes the row itself. It is large enough to tell whether the recall reaches `target`, as far as
  // the data allows. Few queries are all taken, for either use.
  RecallSample(Transport& transport, std::span<Shard* const> shards, Goal goal, double target,
               std::uint64_t seed, Use use, const Points* outside = nullptr);

  [[nodiscard]] std::size_t size() const { return queries_.size(); }
  // Where this rank's rows of the sample lie in their shards.
  [[nodiscard]] std::span<const Row> points() const { return points_; }

  // Their answers, from all shards, at some effort. Leaves the shards aimed at it.
  [[nodiscard]] NeighborLists search(double effort) const;
  // Takes the answers of this rank's rows, and gives the figures for all ranks'.
  [[nodiscard]] Accuracy judge(const NeighborLists& found) const;
  // The figures for exact answers.
  [[nodiscard]] Accuracy best() const { return judge(truth_); }
  // What all rows' recall is at least, allowing for the sample's error.
  [[nodiscard]] double assured_recall(const Accuracy& accuracy) const;

 private:
  void draw(std::size_t step, std::uint64_t seed, Use use);
  [[nodiscard]] Points draw_stored(std::size_t step, std::uint64_t seed, Use use);

  Transport& transport_;
  std::span<Shard* const> shards_;
  Goal goal_;
  double target_;
  const Points* outside_;
  Points queries_;                   // Every rank's, in rank order.
  std::vector<std::size_t> firsts_;  // Where each rank's start, and their end.
  // For this rank's stored rows.
  std::vector<std::size_t> homes_;
  std::vector<Row> points_;
  std::vector<Id> ids_;
  NeighborLists truth_;
};

}  // namespace rankcover
