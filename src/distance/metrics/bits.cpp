// Hamming and Jaccard distances between dense rows of zeros and ones, or of bytes that hold eight bits each.
#include <functional>

#include "src/core/count_ones.h"
#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/distance/metrics/jaccard.h"
#include "src/distance/metrics/sparse.h"
#include "src/distance/spaces/bit_space.h"

namespace rankcover {
namespace {

class BitMetric final : public Metric {
 public:
  BitMetric(BitKey key, const MetricOptions& options)
      : key_(key), name_(options.spec.name()), bits_per_value_(options.packed ? 8 : 1) {}

  void prepare(Points& points, std::span<const Id> ids) const override {
    if (points.kind() == Kind::kBits) return;
    Points bits(Kind::kBits, points.columns() * bits_per_value_, points.size());
    const std::span<std::uint64_t> words = bits.values<std::uint64_t>();
    visit_dense(points.kind(), [&]<class T>(T) {
      parallel_ranges(points.size(), 1024, [&](std::size_t begin, std::size_t end) {
        const std::size_t words_each = words.size() / points.size();
        for (std::size_t row = begin; row < end; ++row) {
          pack(points.row<T>(row), ids[row], words.subspan(row * words_each, words_each));
        }
      });
    });
    points = std::move(bits);
  }

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    const std::span<const std::uint64_t> first = values_of<std::uint64_t>(query);
    for (const Row row : rows) fetch_early(points[row].data());
    for (const Row row : rows) {
      const std::span<const std::uint64_t> second = points.row<std::uint64_t>(row);
      const auto count = [&](auto combine) {
        std::size_t ones = 0;
        for (std::size_t i = 0; i < first.size(); ++i) ones += count_ones(combine(first[i], second[i]));
        return ones;
      };
      const std::size_t different = count(std::bit_xor());
      *out++ = key_ == BitKey::kHamming ? static_cast<double>(different)
                                        : jaccard_distance(different, count(std::bit_or()));
    }
  }

  HashFamily hash_family() const override {
    return key_ == BitKey::kHamming ? HashFamily::kBitSampling : HashFamily::kMinHash;
  }

  std::unique_ptr<Space> make_space(const Points& points) const override {
    return make_bit_space(points, *this, key_);
  }

 private:
  template <class T>
  void pack(std::span<const T> values, Id id, std::span<std::uint64_t> words) const {
    const auto largest = static_cast<T>((1 << bits_per_value_) - 1);
    std::ranges::fill(words, 0);
    for (std::size_t column = 0; column < values.size(); ++column) {
      const T value = values[column];
      const auto whole = static_cast<std::uint8_t>(std::clamp<T>(value, 0, largest));
      if (static_cast<T>(whole) != value) refuse(id, column, fmt::format("{}", value));
      const std::size_t bit = column * bits_per_value_;
      words[bit / 64] |= std::uint64_t{whole} << (bit % 64);
    }
  }

  [[noreturn]] void refuse(Id id, std::size_t column, const std::string& value) const {
    throw InputError(
        "row {}, column {}: --metric {} {}, not {}; for other numbers use euclidean, manhattan, "
        "chebyshev, minkowski, cosine, angle or dot",
        id + 1, column + 1, name_,
        bits_per_value_ == 1 ? "needs 0 or 1 (or bytes of eight bits, with --packed)"
                             : "with --packed needs whole numbers from 0 to 255",
        value);
  }

  BitKey key_;
  std::string name_;
  std::size_t bits_per_value_;
};

MetricPointer make_hamming(const MetricOptions& options, DataShape /*shape*/) {
  return std::make_unique<BitMetric>(BitKey::kHamming, options);
}

MetricPointer make_jaccard(const MetricOptions& options, DataShape /*shape*/) {
  return std::make_unique<BitMetric>(BitKey::kJaccard, options);
}

}  // namespace

MetricEntry hamming_metric() { return {.name = "hamming", .dense = make_hamming, .packed = true}; }

MetricEntry jaccard_metric() {
  return {.name = "jaccard", .dense = make_jaccard, .sparse = make_sparse_jaccard, .packed = true};
}

}  // namespace rankcover
