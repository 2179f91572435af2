#include "src/index/lsh/hashes.h"

#include "src/core/random.h"
#include "src/distance/kernels/transforms.h"
#include "src/distance/metrics/directions.h"
#include "src/distance/metrics/sparse_metric.h"

namespace rankcover {
namespace {

class BitSampling final : public Hashes {
 public:
  BitSampling(std::size_t bits, const Parameters& parameters) : places_(parameters.count) {
    RandomStream random(parameters.seed, 0);
    for (std::size_t& place : places_) place = random.below(bits);
  }

  void hash(const Points& points, std::span<const Row> rows, Role /*role*/, HashValue* out) const override {
    for (const Row row : rows) {
      const std::span<const std::uint64_t> words = points.row<std::uint64_t>(row);
      for (const std::size_t place : places_) {
        const auto bit = static_cast<std::uint32_t>(words[place / 64] >> (place % 64) & 1);
        *out++ = {bit, bit ^ 1, 0};
      }
    }
  }

 private:
  std::vector<std::size_t> places_;
};

// The value is the least of the elements' scrambled numbers. A set that lacks that element has the next one.
class MinHash final : public Hashes {
 public:
  explicit MinHash(const Parameters& parameters) : salts_(parameters.count) {
    RandomStream random(parameters.seed, 0);
    for (std::uint32_t& salt : salts_) salt = static_cast<std::uint32_t>(random.bits());
  }

  void hash(const Points& points, std::span<const Row> rows, Role /*role*/, HashValue* out) const override {
    std::vector<std::uint32_t> least;
    std::vector<std::uint32_t> second;
    const auto add = [&](std::uint64_t element) {
      const auto name = static_cast<std::uint32_t>(scramble(element));
      for (std::size_t i = 0; i < salts_.size(); ++i) {
        std::uint32_t value = (name ^ salts_[i]) * 0x9E3779B1U;
        value = (value ^ (value >> 15)) * 0x2C9277B5U;
        second[i] = std::min(second[i], std::max(least[i], value));
        least[i] = std::min(least[i], value);
      }
    };
    for (const Row row : rows) {
      least.assign(salts_.size(), UINT32_MAX);
      second = least;
      if (points.kind() == Kind::kSparse) {
        for (const SparseEntry& entry : entries_of(points[row])) add(entry.column);
      } else {
        const std::span<const std::uint64_t> words = points.row<std::uint64_t>(row);
        for (std::size_t word = 0; word < words.size(); ++word) {
          for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
            add(64 * word + std::countr_zero(bits));
        }
      }
      for (std::size_t i = 0; i < salts_.size(); ++i) *out++ = {least[i], second[i], second[i]};
    }
  }

 private:
  std::vector<std::uint32_t> salts_;
};

// The side of a random hyperplane, or the cell on a random line.
class Projections final : public Hashes {
 public:
  Projections(const Metric& metric, const Parameters& parameters)
      : metric_(metric),
        dense_(dynamic_cast<const VectorMetric*>(&metric)),
        cells_(has_cells(metric.hash_family())),
        stride_(round_up(parameters.count, kVector)),
        width_(parameters.width),
        origin_(parameters.origin.begin(), parameters.origin.end()),
        directions_(dense_ != nullptr ? dense_->geometry().dimensions * stride_ : kSparseStarts + stride_),
        shifts_(parameters.count) {
    if (dense_ != nullptr) origin_.resize(dense_->geometry().dimensions);
    RandomStream random(parameters.seed, 0);
    const bool cauchy = metric.hash_family() == HashFamily::kCauchy;
    for (float& value : directions_)
      value = static_cast<float>(cauchy ? std::tan(std::numbers::pi * (random.uniform() - 0.5))
                                        : random.gaussian());
    for (float& shift : shifts_) shift = static_cast<float>(random.uniform());
  }

  void hash(const Points& points, std::span<const Row> rows, Role role, HashValue* out) const override {
    Buffer<float> projected(rows.size() * stride_);
    (dense_ != nullptr ? project_dense(points, rows, role, projected.data())
                       : project_sparse(points, rows, role, projected.data()));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const float* values = &projected[row * stride_];
      for (std::size_t i = 0; i < shifts_.size(); ++i)
        *out++ = cells_ ? cell_of(values[i] + shifts_[i]) : side_of(values[i]);
    }
  }

 private:
  // Sparse columns are too many for a row of directions each, so each reads from its own place in one run.
  static constexpr std::size_t kSparseStarts = 1 << 17;

  // Both work on bits, since a branch here would go either way at random.
  static HashValue side_of(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return {bits >> 31, ~bits >> 31, bits << 1};
  }
  static HashValue cell_of(float value) {
    const auto fixed = static_cast<std::int64_t>(std::clamp(value, -0x1p30F, 0x1p30F) * 0x1p32F);
    const auto cell = static_cast<std::uint32_t>(fixed >> 32);
    const auto within = static_cast<std::uint32_t>(fixed);
    const std::uint32_t upper = within >> 31;
    return {cell, cell + 2 * upper - 1, within ^ (0 - upper)};
  }
  // Keeps every sum finite, even with Cauchy's tails.
  [[nodiscard]] float in_widths(double value) const {
    return static_cast<float>(std::clamp(value / width_, -1e15, 1e15));
  }

  void project_dense(const Points& points, std::span<const Row> rows, Role role, float* projected) const {
    const std::size_t dimensions = origin_.size();
    std::vector<double> placed(dimensions);
    Buffer<float> values(rows.size() * dimensions);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      dense_->place(points[rows[row]], role, placed.data());
      for (std::size_t i = 0; i < dimensions; ++i)
        values[row * dimensions + i] = in_widths(placed[i] - origin_[i]);
    }
    multiply({values.data(), rows.size(), dimensions, dimensions},
             {directions_.data(), dimensions, stride_, stride_}, projected);
  }

  void project_sparse(const Points& points, std::span<const Row> rows, Role role, float* projected) const {
    std::fill_n(projected, rows.size() * stride_, 0);
    for (const Row row : rows) {
      const double scale = dynamic_cast<const SparseMetric&>(metric_).weigh(points[row], role).scale;
      for (const SparseEntry& entry : entries_of(points[row])) {
        const float weight = in_widths(entry.value * scale);
        const float* direction = &directions_[scramble(entry.column) % kSparseStarts];
        for (std::size_t i = 0; i < stride_; ++i) projected[i] += weight * direction[i];
      }
      projected += stride_;
    }
  }

  const Metric& metric_;
  const VectorMetric* dense_;
  bool cells_;
  std::size_t stride_;
  double width_;
  std::vector<double> origin_;
  Buffer<float> directions_;
  std::vector<float> shifts_;
};

}  // namespace

std::unique_ptr<Hashes> make_hashes(const Metric& metric, const Points& like,
                                    const Hashes::Parameters& parameters) {
  if (metric.hash_family() == HashFamily::kBitSampling)
    return std::make_unique<BitSampling>(like.columns(), parameters);
  if (metric.hash_family() == HashFamily::kMinHash) return std::make_unique<MinHash>(parameters);
  return std::make_unique<Projections>(metric, parameters);
}

double collision_probability(HashFamily family, double length, double width) {
  using std::numbers::pi;
  const double ratio = std::clamp(width / length, 1e-9, 1e9);
  switch (family) {
    case HashFamily::kBitSampling:
      return std::max(0.0, 1 - length / width);
    case HashFamily::kHyperplanes:
      return 1 - angle_of_chord(length) / pi;
    case HashFamily::kGaussian:
      return std::erf(ratio / std::numbers::sqrt2) +
             2 * std::expm1(-ratio * ratio / 2) / (ratio * std::sqrt(2 * pi));
    case HashFamily::kCauchy:
      return 2 / pi * std::atan(ratio) - std::log1p(ratio * ratio) / (pi * ratio);
    default:
      return std::max(0.0, 1 - length);
  }
}

}  // namespace rankcover
