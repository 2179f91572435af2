// A distance: its one reference function, and what searches may assume about it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "src/core/points.h"
#include "src/distance/norm.h"

namespace rankcover {

class Space;

// The inner product places a row differently as a query and as a stored point.
enum class Role : std::uint8_t { kStored, kQuery };

// The locality-sensitive hashes whose collisions grow rarer as a metric's distance grows.
enum class HashFamily : std::uint8_t { kNone, kBitSampling, kHyperplanes, kGaussian, kCauchy, kMinHash };

class Metric {
 public:
  virtual ~Metric() = default;

  // Checks a rank's rows and brings them into the form that the other functions expect. `ids` is for
  // messages.
  virtual void prepare(Points& /*points*/, std::span<const Id> /*ids*/) const {}
  // For a metric that needs the longest row of the whole data set: ranks measure theirs, and all set the
  // largest.
  [[nodiscard]] virtual double measure_longest(const Points& /*points*/) const { return 0; }
  virtual void set_longest(double /*length*/) {}

  // The reference function. Rows are ranked on this very number; it is never NaN or negative zero.
  virtual void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                         double* out) const = 0;

  // Searches work with lengths: a rising function of the distance, never negative, in which rows that tie or
  // swap places through rounding in the reference function differ by at most noise().
  [[nodiscard]] virtual double length(RowBytes /*query*/, double distance) const { return distance; }
  // Its inverse, for a symmetric metric.
  [[nodiscard]] virtual double distance_at(double length) const { return length; }
  [[nodiscard]] virtual double noise() const { return 0; }
  // Whether lengths obey the triangle inequality, and whether a pair has one length either way round.
  [[nodiscard]] virtual bool has_triangle_inequality() const { return true; }
  [[nodiscard]] virtual bool symmetric() const { return true; }

  [[nodiscard]] virtual HashFamily hash_family() const { return HashFamily::kNone; }

  // Rows without direction are at this one distance from every row. They are kept out of the indexes.
  [[nodiscard]] virtual std::optional<double> zero_row_distance() const { return std::nullopt; }
  [[nodiscard]] virtual bool is_zero_row(RowBytes /*row*/) const { return false; }

  // Batched lengths for rows without coordinates. By default they come from the reference function.
  [[nodiscard]] virtual std::unique_ptr<Space> make_space(const Points& points) const;

  [[nodiscard]] double distance(RowBytes query, const Points& points, Row row) const {
    double result = 0;
    distances(query, points, {&row, 1}, &result);
    return result;
  }
};

// A metric whose lengths are a norm of the difference between coordinates. That opens the k-d tree, the float
// kernels and, under the Euclidean norm, the sketches.
class VectorMetric : public Metric {
 public:
  struct Geometry {
    std::size_t dimensions = 0;
    Norm norm = Norm::kSquares;
    double power = 2;
    std::vector<double> periods;  // Empty, or one for each dimension, infinite where it is open.
    bool literal = false;         // The coordinates are the row's values, and the length is the distance.
  };

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  virtual void place(RowBytes row, Role role, double* coordinates) const = 0;
  [[nodiscard]] HashFamily hash_family() const override {
    if (!geometry_.periods.empty()) return HashFamily::kNone;
    if (geometry_.norm == Norm::kSum) return HashFamily::kCauchy;
    return geometry_.norm == Norm::kSquares ? HashFamily::kGaussian : HashFamily::kNone;
  }

 protected:
  explicit VectorMetric(Geometry geometry) : geometry_(std::move(geometry)) {}

 private:
  Geometry geometry_;
};

}  // namespace rankcover
