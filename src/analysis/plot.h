// Plots as inline SVG, laid out for the width of a phone and scaled up from there.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rankcover {

// For an element's content or a quoted attribute.
[[nodiscard]] std::string escape_html(std::string_view text);

struct PlotAxis {
  PlotAxis(std::string text, bool by_logarithm = false) : label(std::move(text)), logarithmic(by_logarithm) {}

  std::string label;
  bool logarithmic;
};

struct PlotPoint {
  double x;
  double y;
  std::string note{};  // Shown on hovering over its mark.
};

enum class Stroke : std::uint8_t {
  kMarks,  // A line with a mark at each point.
  kLine,
  kDashes,
  kLevel,  // Dashes across the whole plot, at the first point's height.
};

struct Series {
  std::string name;
  std::size_t look = 0;  // Picks the colour and the mark.
  Stroke stroke = Stroke::kMarks;
  std::vector<PlotPoint> points{};
};

// Points that an axis cannot show are left out.
struct Plot {
  std::string title;
  PlotAxis x;
  PlotAxis y;
  std::vector<Series> series{};
  std::string caption{};
};

// A <figure> with its legend, or nothing if there is no point to show. All text is escaped.
[[nodiscard]] std::string draw_plot(Plot plot);

}  // namespace rankcover
