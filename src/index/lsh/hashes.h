// Locality-sensitive hash functions: near rows get equal values more often than far ones.
#pragma once

#include <memory>

#include "src/distance/metric.h"

namespace rankcover {

struct HashValue {
  std::uint32_t value;
  // What a near row most likely has instead, and a figure that is larger the less likely that is.
  std::uint32_t runner_up;
  std::uint32_t margin;
};

// Independent functions of the metric's family.
class Hashes {
 public:
  struct Parameters {
    std::size_t count;
    std::uint64_t seed;
    double width = 1;  // Of the cells on a Gaussian or Cauchy projection, as a length.
    // For dense rows under those: coordinates near the data, so that float32 keeps their differences.
    std::span<const double> origin{};
  };

  virtual ~Hashes() = default;
  // Writes all the functions' values for one row after another.
  virtual void hash(const Points& points, std::span<const Row> rows, Role role, HashValue* out) const = 0;
};

// `like` has the kind and width of the rows to come. The metric outlives the functions.
[[nodiscard]] std::unique_ptr<Hashes> make_hashes(const Metric& metric, const Points& like,
                                                  const Hashes::Parameters& parameters);

[[nodiscard]] constexpr bool has_cells(HashFamily family) {
  return family == HashFamily::kGaussian || family == HashFamily::kCauchy;
}

// The chance that one function gives equal values to two rows that are `length` apart. `width` is the cells',
// or under bit sampling the number of bits.
[[nodiscard]] double collision_probability(HashFamily family, double length, double width);

}  // namespace rankcover
