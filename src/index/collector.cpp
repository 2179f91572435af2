#include "src/index/collector.h"

#include <algorithm>

#include "src/distance/kernels/selection.h"

namespace rankcover {

namespace {

// Keys leave the true order only slightly disturbed, so insertion is quickest. It gives up if they do not.
void sort_nearly_sorted(std::span<Neighbor> neighbors) {
  std::size_t moves = 0;
  for (std::size_t next = 1; next < neighbors.size(); ++next) {
    if (moves > 16 * next) return std::sort(neighbors.begin(), neighbors.end());
    const Neighbor moving = neighbors[next];
    std::size_t place = next;
    for (; place > 0 && moving < neighbors[place - 1]; --place, ++moves)
      neighbors[place] = neighbors[place - 1];
    neighbors[place] = moving;
  }
}

}  // namespace

Collector::Collector(const Space& space, Goal goal, std::size_t most_at_once)
    : space_(space),
      wanted_(std::min(goal.count, std::max<std::size_t>(1, space.points().size()))),
      radius_(goal.radius),
      by_radius_(goal.by_radius()),

      full_(by_radius_ ? 256 : 5 * wanted_ + 48),
      verify_cycles_(20 + static_cast<double>(space.points().bytes().size()) /
                              static_cast<double>(8 * space.points().size() + 1)),
      shortlists_(full_ + most_at_once) {}

void Collector::start(Packet& packet, std::span<const double> bounds) {
  packet_ = &packet;
  for (std::size_t lane = 0; lane < packet.rows().size(); ++lane) {
    bounds_[lane] = bounds.empty() ? radius_ : std::min(radius_, bounds[lane]);
    limits_[lane] = space_.limit_for(packet, lane, bounds_[lane]);
    review_at_[lane] = static_cast<std::uint32_t>(by_radius_ ? full_ : wanted_);
  }
}

void Collector::cut(std::size_t lane) {
  std::uint32_t& count = shortlists_.counts[lane];
  packet_->work.cycles += 40 + count;
  count =
      static_cast<std::uint32_t>(cut_shortlist(shortlists_.keys(lane), shortlists_.rows(lane), count, wanted_,
                                               space_.scale(), packet_->errors[lane], limits_[lane]));
}

void Collector::review(std::size_t lane) {
  if (by_radius_) {
    // Merging into a long list again and again would take quadratic time, so finish() sorts it once.
    std::vector<Neighbor> earlier = std::exchange(settled_[lane], {});
    const std::span<Neighbor> more = settle(lane);
    earlier.insert(earlier.end(), more.begin(), more.end());
    settled_[lane] = std::move(earlier);
    return;
  }
  cut(lane);
  // Cutting takes time in proportion to the list, so the list must grow in proportion before the next cut.
  const std::size_t next = std::max<std::size_t>(wanted_, shortlists_.counts[lane] * 4 / 3 + 2);
  if (next <= full_) {
    review_at_[lane] = static_cast<std::uint32_t>(next);
    return;
  }
  const std::span<Neighbor> best = settle(lane);
  settled_[lane].assign(best.begin(), best.end());
  if (best.size() == wanted_) {
    bounds_[lane] = best.back().distance;
    limits_[lane] = std::min(limits_[lane], space_.limit_for(*packet_, lane, bounds_[lane]));
  }
  review_at_[lane] = static_cast<std::uint32_t>(wanted_);
}

void Collector::prefetch_finish(std::size_t lane) {
  if ((packet_->exact & lane_bit(lane)) != 0) return;
  const Points& points = space_.points();
  for (const Row row : std::span(shortlists_.rows(lane), shortlists_.counts[lane]))
    __builtin_prefetch(points[row].data());
}

void Collector::verify(std::size_t lane, std::size_t begin, std::size_t end) {
  if (begin == end) return;
  packet_->work.add_pairs(end - begin, verify_cycles_);
  space_.metric().distances(packet_->query(lane), space_.points(),
                            {shortlists_.rows(lane) + begin, end - begin}, distances_.data() + begin);
}

std::span<Neighbor> Collector::settle(std::size_t lane) {
  const float* keys = shortlists_.keys(lane);
  const Row* rows = shortlists_.rows(lane);
  const std::size_t listed = std::exchange(shortlists_.counts[lane], 0);
  sort_shortlist(shortlists_.keys(lane), shortlists_.rows(lane), listed);
  distances_.resize(listed);
  double* distances = distances_.data();

  std::size_t count = std::min(listed, wanted_);
  const bool exact = (packet_->exact & lane_bit(lane)) != 0 && (count == 0 || keys[count - 1] < 0x1p24F);
  if (exact && space_.scale().norm == Norm::kSquares) {
    for (std::size_t i = 0; i < count; ++i) distances[i] = std::sqrt(static_cast<double>(keys[i]));
  } else if (exact) {
    std::copy_n(keys, count, distances);
  } else {
    verify(lane, 0, count);
    if (count < listed) {
      // True distances halve the slack that the rest must be given.
      const float limit = space_.limit_for(*packet_, lane, *std::max_element(distances, distances + count));
      const std::size_t first = count;
      while (count < listed && keys[count] <= limit) ++count;
      verify(lane, first, count);
    }
  }

  std::vector<Neighbor>& earlier = settled_[lane];
  answer_.resize(count + earlier.size());
  for (std::size_t i = 0; i < count; ++i) answer_[i] = {distances[i], rows[i]};
  std::ranges::copy(earlier, answer_.data() + count);
  if (!exact || !earlier.empty()) sort_nearly_sorted(answer_);
  earlier.clear();
  count = std::min(answer_.size(), wanted_);
  while (count > 0 && answer_[count - 1].distance > bounds_[lane]) --count;
  return {answer_.data(), count};
}

std::span<Neighbor> Collector::finish(std::size_t lane) {
  if (!by_radius_ && shortlists_.counts[lane] > wanted_ + kVector) cut(lane);
  return settle(lane);
}

}  // namespace rankcover
