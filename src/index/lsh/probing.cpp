#include "src/index/lsh/probing.h"

#include <queue>

#include "src/index/lsh/design.h"

namespace rankcover {

// The i-th smallest of several margins is about in proportion to i, and a set of changes is the less likely
// the larger the sum of their squares (Lv et al., 2007). So one order serves every query.
Probing::Probing(std::size_t hashes, bool margins) : margins_(margins), changes_{0} {
  constexpr std::size_t kMostProbes = 1024;
  for (std::size_t i = 0; i < hashes; ++i) factors_.push_back(static_cast<std::uint32_t>(scramble(i)) | 1);
  const auto cost = [&](std::size_t place) { return margins ? (place + 1) * (place + 1) : 1; };
  using Change = std::pair<std::size_t, std::uint64_t>;
  std::priority_queue<Change, std::vector<Change>, std::greater<>> waiting;
  waiting.emplace(cost(0), 1);
  while (!waiting.empty() && changes_.size() < kMostProbes) {
    const auto [sum, set] = waiting.top();
    waiting.pop();
    changes_.push_back(set);
    const std::size_t next = std::bit_width(set);
    if (next == hashes) continue;
    waiting.emplace(sum + cost(next), set | lane_bit(next));
    waiting.emplace(sum + cost(next) - cost(next - 1), (set ^ lane_bit(next - 1)) | lane_bit(next));
  }
}

// A sum, so that changing one hash is one addition.
std::uint32_t Probing::key(const HashValue* values) const {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < factors_.size(); ++i) sum += values[i].value * factors_[i];
  return sum;
}

void Probing::keys(const HashValue* values, std::span<std::uint32_t> out) const {
  out[0] = key(values);
  if (out.size() == 1) return;

  std::array<std::uint64_t, LshDesign::kMostHashes> order;
  const std::span<std::uint64_t> unused(order.data(), factors_.size());
  for (std::size_t i = 0; i < unused.size(); ++i) unused[i] = std::uint64_t{values[i].margin} << 32 | i;
  std::array<std::uint32_t, LshDesign::kMostHashes> steps;
  std::size_t known = 0;
  for (std::size_t probe = 1; probe < out.size(); ++probe) {
    for (; known < std::bit_width(changes_[probe]); ++known) {
      std::size_t i = known;
      if (margins_) {
        std::uint64_t least = UINT64_MAX;
        for (const std::uint64_t entry : unused) least = std::min(least, entry);
        i = static_cast<std::uint32_t>(least);
        unused[i] = UINT64_MAX;
      }
      steps[known] = (values[i].runner_up - values[i].value) * factors_[i];
    }
    out[probe] = out[0];
    for (std::uint64_t set = changes_[probe]; set != 0;) out[probe] += steps[pop_lane(set)];
  }
}

}  // namespace rankcover
