#include "library/custom_metric.h"

#include "library/team.h"
#include "src/core/error.h"
#include "src/core/interrupt.h"

namespace rankcover {
namespace {

// Longer distances would saturate the float32 keys.
constexpr double kLongestDistance = 1e28;

class CustomMetric final : public Metric {
 public:
  explicit CustomMetric(std::shared_ptr<const Distance> distance) : distance_(std::move(distance)) {}

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    check_for_interrupt();
    try {
      for (std::size_t i = 0; i < rows.size(); ++i)
        out[i] = distance_->measure(object_in(query), object_in(points[rows[i]]));
    } catch (...) {
      throw CallerFailure{std::current_exception()};
    }
    for (double& distance : std::span(out, rows.size())) {
      if (!(distance >= 0 && distance <= kLongestDistance))
        throw InputError("the distance gave {}; it must be from 0 to {}", distance, kLongestDistance);
      distance = std::abs(distance);  // Negative zero.
    }
  }

  double noise() const override { return 3 * distance_->rounding; }
  bool has_triangle_inequality() const override { return distance_->triangle_inequality; }

 private:
  [[nodiscard]] ObjectBytes object_in(RowBytes row) const {
    if (distance_->type.form != ObjectType::Form::kAddress) return row;
    return {values_of<const std::byte*>(row).front(), distance_->type.bytes};
  }

  std::shared_ptr<const Distance> distance_;
};

}  // namespace

Points pack_objects(const ObjectRows& objects) {
  Points points(Kind::kText, 0);
  for (std::size_t row = 0; row < objects.count; ++row) {
    const ObjectBytes bytes = objects.object(row);
    const std::array address{bytes.data()};
    points.push_back(objects.type.form == ObjectType::Form::kAddress ? std::as_bytes(std::span(address))
                                                                     : bytes);
  }
  return points;
}

void use_distance(const Distance& distance, MetricOptions& metric) {
  if (!distance.measure) throw InputError("the distance is empty; make one with distance_between()");
  if (!(distance.rounding >= 0 && distance.rounding <= kLongestDistance))
    throw InputError("a distance's rounding is from 0 to {}, not {}", kLongestDistance, distance.rounding);
  constexpr std::array kForms{"value", "sequence", "address"};
  metric.spec = Spec(fmt::format("{}:{}={},triangle={}", kCustomMetric,
                                 kForms.at(static_cast<std::size_t>(distance.type.form)), distance.type.bytes,
                                 distance.triangle_inequality ? "yes" : "no"));
  metric.custom = [shared = std::make_shared<const Distance>(distance)] {
    return std::make_unique<CustomMetric>(shared);
  };
}

void check_copyable(const Distance& distance, std::string_view deed) {
  if (distance.type.form != ObjectType::Form::kAddress) return;
  throw InputError("these objects cannot {}; use a trivially copyable type, or a vector or string of one",
                   deed);
}

}  // namespace rankcover
