#include "src/index/collector.h"

#include <algorithm>

#include "src/distance/kernels/selection.h"
#include "src/distance/query_set.h"

namespace rankcover {

Collector::Collector(const Space& space, Goal goal, std::size_t most_at_once)
    : space_(space),
      wanted_(std::min(goal.count, std::max<std::size_t>(1, space.points().size()))),
      radius_(goal.radius),
      epsilon_(goal.epsilon),
      by_radius_(goal.by_radius()),
      full_(by_radius_
                ? (most_at_once == 1 ? 256 : 2048)
                : (most_at_once == 1 ? 5 * wanted_ + 48 : std::min(24 * wanted_ + 256, 4 * wanted_ + 4096))),
      verify_cycles_(reference_pair_cycles(space.points())),
      shortlists_(std::min(full_, space.points().size()) + most_at_once) {}

void Collector::start(Packet& packet, std::span<const double> bounds) {
  check_for_interrupt();
  packet_ = &packet;
  for (std::size_t lane = 0; lane < packet.rows().size(); ++lane) {
    bounds_[lane] = bounds.empty() ? radius_ : std::min(radius_, bounds[lane]);
    set_limit(lane, space_.limit_for(packet, lane, bounds_[lane]));
    review_at_[lane] = static_cast<std::uint32_t>(by_radius_ ? full_ : wanted_);
  }
}

void Collector::set_limit(std::size_t lane, float limit) {
  ++cuts_;
  limits_[lane] = limit;
  if (epsilon_ != 0) reach_[lane] = space_.shorten_limit(*packet_, lane, limit, 1 + epsilon_);
}

void Collector::scan_home(const Tiles& tiles, std::size_t tile) {
  const std::size_t size = packet_->rows().size();
  const auto lanes = [&](const auto& values) { return std::span(values).first(size); };
  if (by_radius_ || wanted_ > std::min(size, kMostWantedOfSquare) || !space_.holds(*packet_, Role::kQuery) ||
      !std::ranges::equal(packet_->rows(), tiles.layout()[tile]) ||
      std::ranges::min(lanes(limits_)) != kNoLimit)
    return scan(tiles, tile, packet_->lanes());
  tiles.scan(*packet_, packet_->lanes(), tile, {limits()}, shortlists_);
  cut_square_of_shortlists(shortlists_, size, wanted_, space_.scale(),
                           std::ranges::max(lanes(packet_->errors)), limits_);
  packet_->work.cycles += static_cast<double>(size * (20 + 2 * wanted_));
  for (std::size_t lane = 0; lane < size; ++lane) {
    set_limit(lane, limits_[lane]);
    review_at_[lane] = static_cast<std::uint32_t>(std::min(full_, next_review(lane)));
  }
}

// Cutting takes time in proportion to the list, so the list must grow in proportion before the next cut.
std::size_t Collector::next_review(std::size_t lane) const {
  return std::max<std::size_t>(wanted_, shortlists_.counts[lane] * 4 / 3 + 2);
}

void Collector::cut(std::size_t lane) {
  std::uint32_t& count = shortlists_.counts[lane];
  packet_->work.cycles += 40 + count;
  count =
      static_cast<std::uint32_t>(cut_shortlist(shortlists_.keys(lane), shortlists_.rows(lane), count, wanted_,
                                               space_.scale(), packet_->errors[lane], limits_[lane]));
  set_limit(lane, limits_[lane]);
}

void Collector::review(std::size_t lane) {
  if (by_radius_) {
    // Merging into a long list again and again would take quadratic time, so finish() sorts it once.
    std::vector<Neighbor> earlier = std::exchange(settled_[lane], {});
    const std::span<Neighbor> more = settle(lane, 0);
    earlier.insert(earlier.end(), more.begin(), more.end());
    settled_[lane] = std::move(earlier);
    return;
  }
  cut(lane);
  const std::size_t next = next_review(lane);
  if (next <= full_) {
    review_at_[lane] = static_cast<std::uint32_t>(next);
    return;
  }
  const std::span<Neighbor> best = settle(lane, full_ * 2 / 3);
  settled_[lane].assign(best.begin(), best.end());
  set_limit(lane, std::min(limits_[lane], space_.limit_for(*packet_, lane, bounds_[lane])));
  review_at_[lane] = static_cast<std::uint32_t>(std::min(full_, shortlists_.counts[lane] * 4 / 3 + wanted_));
}

void Collector::prefetch_finish(std::size_t lane) {
  const Points& points = space_.points();
  // Wide rows would push each other out of the cache; the reference functions fetch those one ahead.
  if ((packet_->exact & lane_bit(lane)) != 0 || points.columns() > kVector) return;
  for (const Row row : std::span(shortlists_.rows(lane), shortlists_.counts[lane]))
    fetch_early(points[row].data());
}

void Collector::admit(std::size_t lane, std::size_t begin, std::size_t end, bool exact) {
  const std::span<const Row> rows(shortlists_.rows(lane) + begin, end - begin);
  const float* keys = shortlists_.keys(lane) + begin;
  distances_.resize(rows.size());
  double* distances = distances_.data();
  if (exact && space_.scale().norm == Norm::kSquares) {
    for (std::size_t i = 0; i < rows.size(); ++i) distances[i] = std::sqrt(static_cast<double>(keys[i]));
  } else if (exact) {
    std::copy_n(keys, rows.size(), distances);
  } else if (!rows.empty()) {
    packet_->work.add_pairs(rows.size(), verify_cycles_);
    space_.metric().distances(packet_->query(lane), space_.points(), rows, distances);
  }

  const double bound = bounds_[lane];
  std::size_t count = answer_.size();
  const bool in_order = exact && count == 0;
  answer_.resize(count + rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    answer_[count] = {distances[i], rows[i]};
    count += distances[i] <= bound ? 1 : 0;
  }
  if (!in_order) sort_nearly_sorted({answer_.data(), count});
  answer_.resize(std::min(count, wanted_));
  if (answer_.size() == wanted_) bounds_[lane] = answer_.back().distance;
}

std::span<Neighbor> Collector::settle(std::size_t lane, std::size_t may_remain) {
  float* keys = shortlists_.keys(lane);
  Row* rows = shortlists_.rows(lane);
  const std::size_t listed = std::exchange(shortlists_.counts[lane], 0);
  sort_shortlist(keys, rows, listed);
  answer_.assign(settled_[lane].begin(), settled_[lane].end());
  settled_[lane].clear();

  const std::size_t likeliest = std::min(listed, wanted_);
  const bool exact = (packet_->exact & lane_bit(lane)) != 0 && (listed == 0 || keys[likeliest - 1] < 0x1p24F);
  admit(lane, 0, likeliest, exact);
  if (exact || likeliest == listed) return answer_;

  // True distances halve the slack that the rest must be given.
  const float limit = space_.limit_for(*packet_, lane, bounds_[lane]);
  std::size_t end = likeliest;
  while (end < listed && keys[end] <= limit) ++end;
  if (end - likeliest > may_remain) {
    admit(lane, likeliest, end, false);
  } else {
    std::copy(keys + likeliest, keys + end, keys);
    std::copy(rows + likeliest, rows + end, rows);
    shortlists_.counts[lane] = static_cast<std::uint32_t>(end - likeliest);
  }
  return answer_;
}

std::span<Neighbor> Collector::finish(std::size_t lane) {
  if (!by_radius_ && shortlists_.counts[lane] > wanted_ + kVector) cut(lane);
  return settle(lane, 0);
}

}  // namespace rankcover
