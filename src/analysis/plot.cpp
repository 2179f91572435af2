#include "src/analysis/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace rankcover {
namespace {

constexpr double kPlotWidth = 360;
constexpr double kPlotHeight = 260;
constexpr double kLeftEdge = 72;
constexpr double kRightEdge = kPlotWidth - 20;
constexpr double kTopEdge = 10;
constexpr double kBottomEdge = kPlotHeight - 42;

// Seven colours that most colour-blind readers can tell apart, and five marks, make 35 looks.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777"};
constexpr std::array kMarkPaths{"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0", "m-3-3h6v6h-6z",
                                "m0-4.5l4 7.5h-8z", "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z", "m0 4.5l4-7.5h-8z"};

// Multiples of 1, 2 or 5 times a power of ten.
std::vector<double> even_ticks(double least, double most) {
  const double rough = (most - least) / 6;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) step = factor * power >= rough ? factor * power : step;
  std::vector<double> ticks;
  for (auto i = std::llround(std::ceil(least / step)); static_cast<double>(i) * step <= most; ++i)
    ticks.push_back(static_cast<double>(i) * step);
  return ticks;
}

// From values to places on the page.
class AxisScale {
 public:
  AxisScale(const PlotAxis& axis, const std::vector<double>& values, double start, double end)
      : logarithmic_(axis.logarithmic), start_(start), end_(end) {
    least_ = straighten(std::ranges::min(values));
    most_ = straighten(std::ranges::max(values));
    const double size = logarithmic_ || most_ == 0 ? 1 : std::abs(most_);
    const double margin = most_ - least_ < 1e-3 * size ? 0.02 * size : 0.04 * (most_ - least_);
    least_ -= margin;
    most_ += margin;
  }

  double operator()(double value) const {
    return std::lerp(start_, end_, (straighten(value) - least_) / (most_ - least_));
  }

  [[nodiscard]] std::vector<double> ticks() const {
    if (!logarithmic_) return even_ticks(least_, most_);
    const double decades = most_ - least_;
    if (decades < 0.9) return even_ticks(std::pow(10, least_), std::pow(10, most_));
    const auto step = static_cast<int>(std::ceil(decades / 5));
    std::vector<double> ticks;
    for (int decade = (static_cast<int>(least_) / step - 1) * step; decade <= most_; decade += step) {
      for (const double factor : {1, 2, 5}) {
        const double place = decade + std::log10(factor);
        if (place >= least_ && place <= most_ && (factor == 1 || decades < 2))
          ticks.push_back(factor * std::pow(10, decade));
      }
    }
    return ticks;
  }

 private:
  [[nodiscard]] double straighten(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  double start_;
  double end_;
  double least_;
  double most_;
};

std::string draw_axes(const Plot& plot, const AxisScale& across, const AxisScale& up) {
  std::string grid;
  std::string text;
  // A tick goes without its number where that would touch the last one or the edge.
  constexpr double kHalfDigit = 4;
  constexpr double kLineHeight = 16;
  double taken = 0;
  for (const double tick : across.ticks()) {
    grid += fmt::format("M{:.1f} {}V{}", across(tick), kTopEdge, kBottomEdge);
    const std::string number = fmt::format("{:.5g}", tick);
    const double half = kHalfDigit * static_cast<double>(number.size());
    if (across(tick) - half < taken || across(tick) + half > kPlotWidth) continue;
    taken = across(tick) + half + kHalfDigit;
    text += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", across(tick), kBottomEdge + 19, number);
  }
  taken = kPlotHeight;
  for (const double tick : up.ticks()) {
    grid += fmt::format("M{} {:.1f}H{}", kLeftEdge, up(tick), kRightEdge);
    if (up(tick) > taken) continue;
    taken = up(tick) - kLineHeight;
    text += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{:.5g}</text>)", kLeftEdge - 4,
                        up(tick) + 4, tick);
  }
  return fmt::format(
      R"svg(<g stroke="currentColor" fill="none"><path d="{}" opacity=".15"/><path d="M{} {}V{}H{}"/></g>
<g fill="currentColor" font-size="12" text-anchor="middle">{}
<text class="axis" x="{}" y="{}">{}</text>
<text class="axis" transform="translate(13 {}) rotate(-90)">{}</text></g>
)svg",
      grid, kLeftEdge, kTopEdge, kBottomEdge, kRightEdge, text, (kLeftEdge + kRightEdge) / 2, kPlotHeight - 6,
      escape_html(plot.x.label), (kTopEdge + kBottomEdge) / 2, escape_html(plot.y.label));
}

// Both take places on the page.
std::string draw_line(const Series& series, const std::vector<PlotPoint>& places) {
  std::string path;
  for (const PlotPoint& place : places) path += fmt::format(" {:.1f},{:.1f}", place.x, place.y);
  return fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.8"{}/>)", path,
                     kColours[series.look % kColours.size()],
                     series.stroke >= Stroke::kDashes ? R"( stroke-dasharray="5 3")" : "");
}

std::string draw_marks(const Series& series, const std::vector<PlotPoint>& places) {
  std::string marks;
  if (series.stroke != Stroke::kMarks) return marks;
  for (const PlotPoint& place : places) {
    marks += fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}"><title>{}</title></path>)", place.x, place.y,
                         kMarkPaths[series.look % kMarkPaths.size()], kColours[series.look % kColours.size()],
                         escape_html(place.note.empty() ? series.name : place.note));
  }
  return marks;
}

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", int{c});
    }
  }
  return escaped;
}

std::string draw_plot(Plot plot) {
  const auto shows = [](const PlotAxis& axis, double value) {
    return std::isfinite(value) && (value > 0 || !axis.logarithmic);
  };
  std::vector<double> xs;
  std::vector<double> ys;
  for (Series& series : plot.series) {
    std::erase_if(series.points,
                  [&](const PlotPoint& point) { return !shows(plot.x, point.x) || !shows(plot.y, point.y); });
    for (const PlotPoint& point : series.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  if (xs.empty()) return "";
  const AxisScale across(plot.x, xs, kLeftEdge, kRightEdge);
  const AxisScale up(plot.y, ys, kBottomEdge, kTopEdge);

  std::string drawing = draw_axes(plot, across, up);
  std::string legend;
  for (Series& series : plot.series) {
    std::vector<PlotPoint>& places = series.points;
    if (places.empty()) continue;
    for (PlotPoint& place : places) place = {across(place.x), up(place.y), place.note};
    if (series.stroke == Stroke::kLevel) places = {{kLeftEdge, places[0].y}, {kRightEdge, places[0].y}};
    drawing += draw_line(series, places) + draw_marks(series, places) + '\n';
    legend += fmt::format(R"(<li><svg width="22" height="12" aria-hidden="true">{}{}</svg> {}</li>)",
                          places.size() > 1 ? draw_line(series, {{0, 6}, {22, 6}}) : "",
                          draw_marks(series, {{11, 6}}), escape_html(series.name));
  }
  return fmt::format(R"(<figure><h3>{0}</h3>
<svg class="plot" viewBox="0 0 {1} {2}" role="img" aria-label="{0}">
{3}</svg>
<ul class="legend">{4}</ul>
<figcaption>{5}</figcaption></figure>
)",
                     escape_html(plot.title), kPlotWidth, kPlotHeight, drawing, legend,
                     escape_html(plot.caption));
}

}  // namespace rankcover
