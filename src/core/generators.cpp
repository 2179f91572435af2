#include "src/core/generators.h"

#include <cmath>

#include "src/core/parallel.h"
#include "src/core/random.h"

namespace rankcover {
namespace {

template <class T, class Fill>
Points generate(Points points, std::uint64_t seed, std::uint64_t first, const Fill& fill) {
  parallel_ranges(points.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      RandomStream random(seed, first + row);
      fill(random, points.values<T>().subspan(row * points.columns(), points.columns()));
    }
  });
  return points;
}

}  // namespace

Points deal_poker_hands(std::uint64_t seed, std::uint64_t first, std::size_t count) {
  return generate<std::uint8_t>(Points(Kind::kBytes, kPokerColumns, count), seed, first,
                                [](RandomStream& random, std::span<std::uint8_t> hand) {
                                  std::uint64_t dealt = 0;
                                  for (std::size_t column = 0; column < hand.size(); column += 2) {
                                    std::uint64_t card = random.below(52);
                                    while ((dealt >> card & 1) != 0) card = random.below(52);
                                    dealt |= std::uint64_t{1} << card;
                                    hand[column] = static_cast<std::uint8_t>(1 + card / 13);
                                    hand[column + 1] = static_cast<std::uint8_t>(1 + card % 13);
                                  }
                                });
}

Points draw_blobs(std::uint64_t seed, std::size_t columns, std::uint64_t first, std::size_t count) {
  constexpr std::uint64_t kClusters = 100;
  return generate<float>(
      Points(Kind::kFloats, columns, count), seed, first, [&](RandomStream& random, std::span<float> row) {
        RandomStream cluster(~seed, random.below(kClusters));
        const double deviation = 0.5 + 2.5 * cluster.uniform();
        for (float& value : row)
          value = static_cast<float>(100 * cluster.uniform() + deviation * random.gaussian());
      });
}

}  // namespace rankcover
