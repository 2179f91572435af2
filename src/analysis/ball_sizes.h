// How many rows lie within each distance of one row: counted near it, and estimated from a sample further
// out.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace rankcover {

class BallSizes {
 public:
  // Distances fall in shells, of which this many double the radius.
  static constexpr std::int64_t kShellsPerDoubling = 64;

  struct Shell {
    double radius = 0;         // Its largest distance, or 0 if none was seen.
    std::uint64_t within = 0;  // The other rows in it or nearer.
    bool reliable = true;      // Whether that is a count, or an estimate from enough sampled rows.
  };

  // `nearest` ascends. It and `sampled` leave out the row itself, as does the count of `others`.
  BallSizes(std::span<const double> nearest, std::span<const double> sampled, std::uint64_t others);

  // The other rows at distance 0.
  [[nodiscard]] std::uint64_t twins() const { return twins_.within; }
  // Shells are numbered alike for all rows.
  [[nodiscard]] std::int64_t first_shell() const { return first_; }
  [[nodiscard]] std::span<const Shell> shells() const { return shells_; }

  // The base-2 logarithm of the most that doubling its radius multiplies a ball of at least 10 rows by
  // (Karger and Ruhl, 2002). It is at least 1, if there is such a ball.
  [[nodiscard]] std::optional<double> expansion_dimension() const;

 private:
  std::uint64_t counted_;  // The length of the list of nearest rows.
  Shell twins_;
  std::int64_t first_ = 0;
  std::vector<Shell> shells_;
};

}  // namespace rankcover
