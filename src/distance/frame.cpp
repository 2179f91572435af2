#include "src/distance/frame.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "src/core/sampling.h"

namespace rankcover {
namespace {

// Each dimension's standard deviation.
std::vector<double> measure_deviations(const VectorMetric& metric, const Points& sample) {
  const std::size_t dimensions = metric.geometry().dimensions;
  std::vector<double> placed(dimensions);
  std::vector<double> means(dimensions);
  std::vector<double> spreads(dimensions);
  double seen = 0;
  for (const Row row : sample_rows(sample.size(), 512)) {
    metric.place(sample[row], Role::kStored, placed.data());
    const double weight = 1 / ++seen;
    for (std::size_t i = 0; i < dimensions; ++i) {
      const double step = placed[i] - means[i];
      means[i] += step * weight;
      spreads[i] += (step * (placed[i] - means[i]) - spreads[i]) * weight;
    }
  }
  for (double& spread : spreads) spread = std::sqrt(std::max(0.0, spread));
  return spreads;
}

double median(std::span<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

Frame::Frame(const VectorMetric& metric, const Points& sample, std::uint64_t total_rows)
    : metric_(metric), kind_(sample.kind()) {
  const std::vector<double> deviations = measure_deviations(metric, sample);
  choose_origin_and_unit(sample, std::ranges::max(deviations));
  choose_axes(deviations, total_rows);
  bound_errors();
}

// Medians, so that a few huge values cannot drag the others out of float32's precision or range.
void Frame::choose_origin_and_unit(const Points& sample, double widest_deviation) {
  const auto& geometry = metric_.geometry();
  const Buffer<Row> rows = sample_rows(sample.size(), 31);
  std::vector<double> placed(rows.size() * geometry.dimensions);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    metric_.place(sample[rows[i]], Role::kStored, &placed[i * geometry.dimensions]);
  }
  double spread = 0;
  std::vector<double> column(rows.size());
  for (std::size_t dimension = 0; dimension < geometry.dimensions; ++dimension) {
    for (std::size_t i = 0; i < rows.size(); ++i) column[i] = placed[i * geometry.dimensions + dimension];
    origin_.push_back(median(column));
    for (double& value : column) value = std::abs(value - origin_.back());
    spread = std::max(spread, median(column));
  }
  if (spread == 0) spread = widest_deviation;
  const int exponent = spread == 0 ? 0 : std::clamp(std::ilogb(spread), -400, 600);
  verbatim_ = geometry.literal && kind_ != Kind::kDoubles && geometry.norm != Norm::kPowers &&
              std::abs(exponent) <= 20;
  if (verbatim_) {
    std::ranges::fill(origin_, 0);
  } else {
    unit_ = std::ldexp(1.0, -exponent);
  }
}

void Frame::choose_axes(const std::vector<double>& deviations, std::uint64_t total_rows) {
  const auto& geometry = metric_.geometry();
  order_.resize(geometry.dimensions);
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, std::greater(),
                           [&](std::uint32_t dimension) { return deviations[dimension]; });
  all_axes_ = {.count = order_.size(),
               .norm = geometry.norm,
               .power = static_cast<float>(geometry.power),
               .periods = {}};
  if (!geometry.periods.empty()) {
    for (const std::uint32_t dimension : order_) {
      all_axes_.periods.push_back(static_cast<float>(geometry.periods[dimension] * unit_));
    }
  }
  // A narrow column stays out of the chart if cells as narrow as it would far outnumber the rows.
  lead_axes_ = all_axes_;
  lead_axes_.count = std::min<std::size_t>(8, order_.size());
  for (; lead_axes_.count < std::min(kMostAxes, order_.size()); ++lead_axes_.count) {
    double cells = 1;
    for (std::size_t i = 0; i < lead_axes_.count; ++i)
      cells *= deviations[order_[i]] / deviations[order_[lead_axes_.count]];
    if (!(cells <= 16 * static_cast<double>(total_rows))) break;
  }
  double total = 0;
  double lead = 0;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    total += deviations[order_[i]] * deviations[order_[i]];
    if (i < lead_axes_.count) lead = total;
  }
  share_ = total > 0 ? lead / total : 1;
}

void Frame::bound_errors() {
  const auto count = static_cast<double>(dimensions());
  scale_ = {.norm = all_axes_.norm,
            .power = all_axes_.power,
            .gain = static_cast<float>(1 + (count + 16) * 0x1p-23)};
  // Underflow in a key, the reference function's own noise, and float64 rounding in placing a row.
  double error = 0x1p-50 + metric_.noise() * unit_;
  for (const double coordinate : origin_) error += 0x1p-50 * std::abs(coordinate) * unit_;
  for (const float period : all_axes_.periods) error += std::isfinite(period) ? 0x1p-22 * period : 0;
  if (scale_.norm == Norm::kPowers) {
    // The kernel's logarithm and exponential are approximate, and no term is below e^-80.
    scale_.gain += 0x1p-13F;
    error += std::pow(count * 0x1p-115, 1 / static_cast<double>(scale_.power));
  }
  least_error_ = static_cast<float>(error);
}

Frame::Encoded Frame::convert(RowBytes row, Role role) const {
  thread_local std::vector<float> float_storage;
  float_storage.resize(dimensions());
  const std::span<float> floats = float_storage;
  if (verbatim_) {
    std::ranges::copy(values_of<std::uint8_t>(row), floats.begin());
    return {floats, least_error_};
  }
  thread_local std::vector<double> double_storage;
  double_storage.resize(dimensions());
  double* placed = double_storage.data();
  metric_.place(row, role, placed);
  const double* origin = origin_.data();
  const double unit = unit_;
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (std::size_t i = 0; i < floats.size(); ++i) {
    const double value = (placed[i] - origin[i]) * unit;
    squares += value * value;
    floats[i] = static_cast<float>(value);
  }
  if (squares > 0x1p200) {
    for (float& value : floats) value = std::clamp(value, -FLT_MAX / 4, FLT_MAX / 4);
    return {floats, kNoLimit};
  }
  // Rounding moves a row by 2^-24 of its length. A neighbour's length is at most the query's plus the
  // distance, and the gain covers the distance's part.
  if (scale_.norm == Norm::kSum || scale_.norm == Norm::kPowers)
    squares *= static_cast<double>(floats.size());
  return {floats, least_error_ + static_cast<float>(0x1.1p-23 * std::sqrt(squares))};
}

void Frame::locate(const Points& points, std::span<const Row> rows, Role role, float* lead,
                   std::size_t stride, float* errors) const {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Encoded encoded = encode(points[rows[i]], role);
    for (std::size_t axis = 0; axis < lead_axes_.count; ++axis)
      lead[axis * stride + i] = encoded.values[order_[axis]];
    if (errors != nullptr) errors[i] = encoded.error;
  }
}

float Frame::limit_for(RowBytes query, double distance, float error) const {
  if (distance == kInfinity) return kNoLimit;
  return scale_.limit(static_cast<float>(metric_.length(query, distance) * unit_), error);
}

}  // namespace rankcover
