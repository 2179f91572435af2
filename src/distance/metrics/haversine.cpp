// Great-circle kilometres between latitudes and longitudes in degrees. Lengths are chords of the unit sphere.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/distance/metrics/metric_entry.h"

namespace rankcover {
namespace {

constexpr double kEarthDiameter = 2 * 6371.0;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// A prepared row. Keeping the point on the sphere saves most of the trigonometry in every search.
struct Place {
  double latitude;
  double longitude;
  double cos_latitude;
  double x;
  double y;
  double z;
};

const Place& place_of(RowBytes row) { return values_of<Place>(row).front(); }

Place make_place(double latitude, double longitude, Id id) {
  if (std::abs(latitude) > 90 || std::abs(longitude) > 360) {
    throw InputError(
        "row {}: ({}, {}) is not a latitude from -90 to 90 and a longitude from -360 to 360, in that order",
        id + 1, latitude, longitude);
  }
  const double cos_latitude = std::cos(latitude * kRadiansPerDegree);
  return {latitude,
          longitude,
          cos_latitude,
          cos_latitude * std::cos(longitude * kRadiansPerDegree),
          cos_latitude * std::sin(longitude * kRadiansPerDegree),
          std::sin(latitude * kRadiansPerDegree)};
}

class Haversine final : public VectorMetric {
 public:
  Haversine() : VectorMetric({.dimensions = 3, .periods = {}}) {}

  void prepare(Points& points, std::span<const Id> ids) const override {
    Points places(Kind::kDoubles, sizeof(Place) / sizeof(double), points.size());
    visit_dense(points.kind(), [&]<class T>(T) {
      parallel_ranges(points.size(), 4096, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
          places.values<Place>()[row] = make_place(points.row<T>(row)[0], points.row<T>(row)[1], ids[row]);
        }
      });
    });
    points = std::move(places);
  }

  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    const Place& from = place_of(query);
    for (const Row row : rows) {
      const Place& to = place_of(points[row]);
      const double north = std::sin((to.latitude - from.latitude) * (kRadiansPerDegree / 2));
      const double east = std::sin((to.longitude - from.longitude) * (kRadiansPerDegree / 2));
      const double haversine = north * north + from.cos_latitude * to.cos_latitude * (east * east);
      *out++ = kEarthDiameter * std::asin(std::sqrt(std::min(haversine, 1.0)));
    }
  }

  double length(RowBytes /*query*/, double distance) const override {
    return 2 * std::sin(std::min(distance / kEarthDiameter, std::numbers::pi / 2));
  }
  double distance_at(double length) const override {
    return kEarthDiameter * std::asin(std::min(length / 2, 1.0));
  }
  double noise() const override { return 1e-14; }

  void place(RowBytes row, Role /*role*/, double* coordinates) const override {
    coordinates[0] = place_of(row).x;
    coordinates[1] = place_of(row).y;
    coordinates[2] = place_of(row).z;
  }
};

MetricPointer make_haversine(const MetricOptions& /*options*/, DataShape shape) {
  if (shape.columns != 2) {
    throw InputError(
        "--metric haversine needs 2 columns, latitude then longitude, not {}; choose them with --columns",
        shape.columns);
  }
  return std::make_unique<Haversine>();
}

}  // namespace

MetricEntry haversine_metric() { return {.name = "haversine", .dense = make_haversine}; }

}  // namespace rankcover
