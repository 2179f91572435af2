// The one place that keeps a packet's best rows, knows their order, and says how far a search must still
// look.
//
// Scans append approximate keys to shortlists. Cutting a list back lowers the lane's limit, always with
// enough slack that no true answer is lost. Only what remains at the end meets the reference function.
#pragma once

#include <vector>

#include "src/core/interrupt.h"
#include "src/distance/space.h"

namespace rankcover {

class Collector {
 public:
  // `most_at_once` is how many rows may join a lane between reviews.
  Collector(const Space& space, Goal goal, std::size_t most_at_once = kTileRows);

  // Begins a loaded packet. `bounds`, if given, holds for each lane a distance past which nothing is wanted.
  void start(Packet& packet, std::span<const double> bounds = {});

  [[nodiscard]] Packet& packet() const { return *packet_; }
  // The most rows that an answer can hold.
  [[nodiscard]] std::size_t wanted() const { return wanted_; }
  // The largest key that can still matter, for each lane.
  [[nodiscard]] const float* limits() const { return limits_.data(); }

  // The largest key that a region must be able to hold to be worth a visit.
  [[nodiscard]] const float* reach() const { return epsilon_ == 0 ? limits_.data() : reach_.data(); }

  // Goes up whenever a limit may have fallen.
  [[nodiscard]] std::uint64_t cuts() const { return cuts_; }

  // A row must reach a lane at most once, by either route.
  void scan(const Tiles& tiles, std::size_t tile, LaneMask active) {
    if (++scans_ % 128 == 0) check_for_interrupt();
    LaneMask grown = tiles.scan(*packet_, active, tile, {limits()}, shortlists_);
    LaneMask due = 0;
    while (grown != 0) {
      const std::size_t lane = pop_lane(grown);
      due |= static_cast<LaneMask>(shortlists_.counts[lane] >= review_at_[lane]) << lane;
    }
    while (due != 0) review(pop_lane(due));
  }
  // The first scan of a packet whose queries are all in that tile.
  void scan_home(const Tiles& tiles, std::size_t tile);
  void offer(std::size_t lane, float key, Row row) {
    if (key > limits_[lane]) return;
    shortlists_.push_back(lane, key, row);
    if (shortlists_.counts[lane] >= review_at_[lane]) review(lane);
  }

  // Starts fetching the rows that finish() will verify.
  void prefetch_finish(std::size_t lane);
  // The lane's answer, sorted, with the space's rows as ids. It is valid until the next call.
  [[nodiscard]] std::span<Neighbor> finish(std::size_t lane);

 private:
  void review(std::size_t lane);
  [[nodiscard]] std::size_t next_review(std::size_t lane) const;
  void cut(std::size_t lane);
  void set_limit(std::size_t lane, float limit);
  // Returns the best of the shortlist and of what was settled before, by their true distances. The shortlist
  // is emptied, unless at most `may_remain` unlikely entries can wait there for a lower limit.
  std::span<Neighbor> settle(std::size_t lane, std::size_t may_remain);
  // Merges some of the shortlist into the answer under way.
  void admit(std::size_t lane, std::size_t begin, std::size_t end, bool exact);

  const Space& space_;
  std::size_t wanted_;  // Never more than the space holds.
  double radius_;
  double epsilon_;
  bool by_radius_;
  std::uint32_t scans_ = 0;
  std::size_t full_;  // A list still this long after a cut is full of ties, and is settled.
  double verify_cycles_;
  Packet* packet_ = nullptr;

  PerLane<float> limits_{};
  PerLane<float> reach_{};
  PerLane<std::uint32_t> review_at_{};
  PerLane<double> bounds_{};
  Shortlists shortlists_;
  std::uint64_t cuts_ = 0;
  std::array<std::vector<Neighbor>, kLanes> settled_;
  Buffer<double> distances_;
  Buffer<Neighbor> answer_;
};

}  // namespace rankcover
