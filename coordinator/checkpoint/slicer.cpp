#include "coordinator/checkpoint/slicer.h"

namespace rankcover {

// Until a slice has been timed, assume a slow core and that every query goes to every shard.
Slicer::Slicer(Transport& transport, const Shard& shard, const Checkpoint& checkpoint)
    : transport_(transport),
      shard_(shard),
      checkpoint_(checkpoint),
      groups_per_second_(1e9 / (shard.cycles_per_query() * static_cast<double>(kLanes * transport.size()))) {}

std::vector<std::size_t> Slicer::order_groups(std::span<const std::uint8_t> wanted) const {
  const TileLayout& layout = shard_.groups();
  std::vector<std::size_t> groups;
  for (std::size_t group = 0; group < layout.size(); ++group) {
    if (std::ranges::any_of(layout[group], [&](Row point) { return wanted[point] != 0; }))
      groups.push_back(group);
  }
  const std::size_t run = ConvoyRoute::kPackets * std::clamp<std::size_t>(groups.size() / 4096, 1, 64);
  // Any stretch of this order is spread evenly, by steps of the golden ratio.
  std::vector<std::pair<std::uint64_t, std::size_t>> runs;
  for (std::size_t first = 0; first < groups.size(); first += run)
    runs.emplace_back(runs.size() * 0x9E3779B97F4A7C15, first);
  std::ranges::sort(runs);
  std::vector<std::size_t> order;
  for (const auto& [place, first] : runs)
    order.insert(order.end(), groups.data() + first, groups.data() + std::min(groups.size(), first + run));
  return order;
}

double Slicer::groups_for_next_slice() const {
  // However small, a slice looks once at each point, so a large shard needs longer ones.
  const double setting_up = 1.5e-8 * static_cast<double>(shard_.points().size());
  const double usual = std::clamp(100 * setting_up, 2.0, 30.0);
  const double seconds = std::max(std::min(usual, checkpoint_.seconds_left()), 5 * setting_up);
  if (largest_ == 0) return std::max(1.0, groups_per_second_ * seconds);
  // A shorter one would be mostly waiting for other ranks, and the next would shrink further.
  constexpr double kShortest = 0.1;
  return std::clamp(groups_per_second_ * std::max(seconds, kShortest), 1.0, 16 * std::max(1.0, largest_));
}

void Slicer::run(std::span<const std::uint8_t> wanted, double from,
                 const std::function<void(const Slice&)>& search,
                 const std::function<void(const Slice&)>& pause) {
  const std::vector<std::size_t> order = order_groups(wanted);
  const auto own = static_cast<double>(order.size());
  const double most = most_over_ranks(transport_, own);
  for (Slice slice{{}, from, from}; slice.to < 1;) {
    const double groups =
        std::ranges::min(gather_all(transport_, order.empty() ? kInfinity : groups_for_next_slice()));
    slice.from = slice.to;
    slice.to = 1.1 * groups >= (1 - slice.from) * most ? 1 : slice.from + groups / most;
    const auto began = std::chrono::steady_clock::now();
    slice.marks.assign(wanted.size(), 0);
    for (auto at = static_cast<std::size_t>(slice.from * own); at < static_cast<std::size_t>(slice.to * own);
         ++at) {
      for (const Row point : shard_.groups()[order[at]]) slice.marks[point] = wanted[point];
    }
    search(slice);
    const double done = (slice.to - slice.from) * most;
    groups_per_second_ =
        done / std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    largest_ = std::max(largest_, done);
    pause(slice);
  }
}

}  // namespace rankcover
