#include "src/distance/spaces/sparse_space.h"

#include <cmath>

#include "src/core/parallel.h"
#include "src/distance/spaces/postings.h"

namespace rankcover {
namespace {

// Weights are kept between these. What that changes in a small one is within kLeastError.
constexpr double kLeastWeight = 0x1p-60;
constexpr double kLargestWeight = 0x1p40;
constexpr double kLeastError = 0x1p-40;
// An error so large that every row is checked by the reference function.
constexpr double kUselessError = 0x1p60;

KeyScale scale_of(SparseForm form) {
  if (form == SparseForm::kDifference || form == SparseForm::kChord)
    return {.norm = Norm::kSquares, .power = 2};
  return {};
}

// Puts the longest row high in float32's range, which leaves room for far shorter ones.
double unit_of(const Points& points, const SparseMetric& metric) {
  if (metric.form() != SparseForm::kDifference) return 1;
  double largest_term = 1e-280;
  for (std::size_t row = 0; row < points.size(); ++row) {
    largest_term = std::max(largest_term, metric.weigh(points[row], Role::kStored).term);
  }
  return std::ldexp(1.0, 24 - std::ilogb(largest_term) / 2);
}

// How far float32 can move a length, for a query with this many values and this term.
double rounding_error(SparseForm form, std::size_t values, double term) {
  const double relative = std::expm1(static_cast<double>(values + 8) * 0x1p-24);
  if (form == SparseForm::kChord) return std::sqrt(2 * relative);
  if (form != SparseForm::kDifference) return 2 * relative;
  // Rows within twice the query's length give the first part, and those beyond it the second.
  return (std::sqrt(8 * relative) + 3 * relative) * std::sqrt(term);
}

class SparseTiles final : public Tiles {
 public:
  SparseTiles(const SparseSpace& space, TileLayout rows)
      : Tiles(std::move(rows), space.cycles_per_pair()), space_(space), postings_(layout().size()) {
    parallel_for(layout().size(),
                 [&](std::size_t tile) { postings_[tile] = Postings(space, layout()[tile]); });
  }

  LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                Shortlists& out) const override {
    count_scan(packet, active, tile);
    const auto& queries = static_cast<const SparsePacket&>(packet);
    const Postings& postings = postings_[tile];
    const std::span<const Row> rows = layout()[tile];
    for (LaneMask left = active; left != 0;) {
      const std::size_t lane = pop_lane(left);
      PerLane<float> sums{};
      const float* weight = queries.weights(lane);
      for (const SparseEntry& entry : queries.entries(lane)) {
        for (const Posting& posting : postings[postings.list_of(entry.column)]) {
          sums[posting.place] += *weight * posting.weight;
        }
        ++weight;
      }
      for (std::size_t place = 0; place < rows.size(); ++place) {
        const float key = space_.key(queries.term(lane) + postings.terms()[place], sums[place]);
        if (key <= limits.of(lane, place)) out.push_back(lane, key, rows[place]);
      }
    }
    return active;
  }

 private:
  const SparseSpace& space_;
  std::vector<Postings> postings_;
};

}  // namespace

SparseSpace::SparseSpace(const Points& points, const SparseMetric& metric)
    : SparseSpace(points, metric, unit_of(points, metric)) {}

SparseSpace::SparseSpace(const Points& points, const SparseMetric& metric, double unit)
    : Space(points, metric, scale_of(metric.form()), unit),
      sparse_metric_(metric),
      form_(metric.form()),
      weight_unit_(unit) {}

SparseSpace::Encoded SparseSpace::weigh(RowBytes row, Role role, Buffer<float>& weights) const {
  const SparseRow entries = entries_of(row);
  const SparseMetric::Weighing weighing = sparse_metric_.weigh(row, role);
  const double scale = weighing.scale * weight_unit_;
  weights.resize(weights.size() + entries.size());
  std::ranges::transform(entries, weights.end() - std::ssize(entries), [&](const SparseEntry& entry) {
    if (form_ == SparseForm::kOverlap) return 1.0F;
    const double size = std::clamp(std::abs(entry.value) * scale, kLeastWeight, kLargestWeight);
    return static_cast<float>(std::copysign(size, entry.value));
  });

  const double term = weighing.term * weight_unit_ * weight_unit_;
  // Only a query from elsewhere can be this much longer than the stored rows.
  if (term > kLargestWeight * kLargestWeight) return {0, kUselessError};
  const double noise = (metric().noise() + weighing.noise) * weight_unit_;
  const double error = rounding_error(form_, entries.size(), term) + noise + kLeastError;
  return {static_cast<float>(term), static_cast<float>(std::min(error, kUselessError))};
}

double SparseSpace::cycles_per_pair() const {
  const auto values = static_cast<double>(entries_of(points().bytes()).size());
  return 3 + values / static_cast<double>(2 * points().size() + 1);
}

std::unique_ptr<Packet> SparseSpace::make_packet() const { return std::make_unique<SparsePacket>(*this); }

std::unique_ptr<Tiles> SparseSpace::pack(TileLayout layout) const {
  return std::make_unique<SparseTiles>(*this, std::move(layout));
}

void SparsePacket::encode(Role role) {
  weights_.clear();
  for (std::size_t lane = 0; lane < rows().size(); ++lane) {
    starts_[lane] = weights_.size();
    const SparseSpace::Encoded encoded = space_.weigh(query(lane), role, weights_);
    terms_[lane] = encoded.term;
    errors[lane] = encoded.error;
  }
}

std::unique_ptr<Space> SparseMetric::make_space(const Points& points) const {
  return std::make_unique<SparseSpace>(points, *this);
}

}  // namespace rankcover
