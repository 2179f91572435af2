#include "src/analysis/sweep_page.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace rankcover {
namespace {

using CurveSet = std::set<const IndexCurve*>;
using Measure = double (*)(const Tradeoff&);

double milliseconds_of(const Tradeoff& point) { return 1e3 * point.seconds; }
double evaluations_of(const Tradeoff& point) { return point.evaluations; }
double recall_of(const Tradeoff& point) { return point.accuracy.recall(); }
double a1_of(const Tradeoff& point) { return point.accuracy.a1().value_or(NAN); }
double a2_of(const Tradeoff& point) { return point.accuracy.a2().value_or(NAN); }

TextTable empty_sweep_table() {
  return {2, {{"Index", "Setting", "Recall", "Query ms", "Evaluations", "A1", "A2", "Build s", "Memory MB"}}};
}

std::vector<std::string> sweep_row(const IndexCurve& curve, const Tradeoff& point) {
  const auto ratio = [](std::optional<double> value) { return value ? fmt::format("{:.4f}", *value) : "-"; };
  return {curve.index,
          point.exact() ? "exact" : point.setting + (point.scanned == 1 ? " (scans)" : ""),
          fmt::format("{:.3f}", recall_of(point)),
          three_digits(milliseconds_of(point)),
          fmt::format("{:.0f}", point.evaluations),
          ratio(point.accuracy.a1()),
          ratio(point.accuracy.a2()),
          three_digits(curve.build_seconds),
          three_digits(curve.memory_bytes / 1e6)};
}

// Twenty curves would hide each other, so of the other exact indexes only the quickest are drawn.
CurveSet curves_to_draw(const SweepFigures& figures, double recall) {
  constexpr std::size_t kMostTrees = 2;
  CurveSet drawn;
  std::vector<const IndexCurve*> trees;
  for (const IndexCurve& curve : figures.curves) {
    if (curve.approximate || curve.reference) {
      drawn.insert(&curve);
    } else {
      trees.push_back(&curve);
    }
  }
  std::ranges::sort(trees, {},
                    [&](const IndexCurve* curve) { return quickest_setting(*curve, recall)->seconds; });
  for (std::size_t i = 0; i < std::min(trees.size(), kMostTrees); ++i) drawn.insert(trees[i]);
  return drawn;
}

// An index looks the same in every plot. The scan is grey, and those with curves get the first colours.
std::size_t look_of(const SweepFigures& figures, const CurveSet& drawn, const IndexCurve& curve) {
  constexpr std::size_t kGrey = 6;
  if (&curve == figures.curves.data()) return kGrey;
  const auto place_of = [&](const IndexCurve& any) { return std::pair(!drawn.contains(&any), &any); };
  const auto before = static_cast<std::size_t>(std::ranges::count_if(
      figures.curves, [&](const IndexCurve& other) { return place_of(other) < place_of(curve); }));
  return before <= kGrey ? before - 1 : before;
}

std::vector<Series> tradeoff_series(const SweepFigures& figures, const CurveSet& drawn, Measure x,
                                    Measure y) {
  std::vector<Series> all;
  for (const IndexCurve* curve : drawn) {
    const Tradeoff& first = curve->points.front();
    const std::size_t own_look = look_of(figures, drawn, *curve);
    if (curve->reference)
      all.push_back({curve->index + ", exact", own_look, Stroke::kLevel, {{x(first), y(first)}}});
    if (curve->reference && curve->points.size() == 1) continue;
    const bool by_epsilon = !curve->approximate && curve->points.size() > 1;
    Series series{curve->index + (by_epsilon ? ", by epsilon" : ""), own_look};
    for (const Tradeoff& point : curve->points) {
      series.points.push_back({x(point), y(point),
                               fmt::format("{} {}: recall {:.3f}, {} ms", curve->index, point.setting,
                                           recall_of(point), three_digits(milliseconds_of(point)))});
    }
    all.push_back(series);
  }
  return all;
}

Plot exact_plot(const SweepFigures& figures, const CurveSet& drawn) {
  Plot plot{"Exact indexes", {"Time to build, s", true}, {"Time a query, ms", true}};
  for (const IndexCurve& curve : figures.curves) {
    if (curve.approximate) continue;
    plot.series.push_back({curve.index,
                           look_of(figures, drawn, curve),
                           Stroke::kMarks,
                           {{curve.build_seconds, milliseconds_of(curve.points.front())}}});
  }
  plot.caption = "A slow build repays itself only over many queries.";
  return plot;
}

std::vector<Plot> sweep_plots(const SweepFigures& figures, double recall) {
  const CurveSet drawn = curves_to_draw(figures, recall);
  const PlotAxis time{"Time a query, ms", true};
  return {{"Time against recall",
           {"Recall"},
           time,
           tradeoff_series(figures, drawn, recall_of, milliseconds_of),
           "Lower and further right is better. The table has every index."},
          {"Work against recall",
           {"Recall"},
           {"Distances a query", true},
           tradeoff_series(figures, drawn, recall_of, evaluations_of),
           "Pairs of rows compared by any means. Unlike time, this repeats exactly."},
          {"Time against A1",
           {"A1"},
           time,
           tradeoff_series(figures, drawn, a1_of, milliseconds_of),
           "A1 is the sum of the distances found, over the true sum. Exact answers have 1."},
          {"Time against A2",
           {"A2"},
           time,
           tradeoff_series(figures, drawn, a2_of, milliseconds_of),
           "A2 is the mean of the i-th distance found, over the true i-th."},
          exact_plot(figures, drawn)};
}

}  // namespace

TextTable best_settings(const SweepFigures& figures, double recall) {
  TextTable table = empty_sweep_table();
  for (const IndexCurve& curve : figures.curves) {
    const Tradeoff* best = quickest_setting(curve, recall);
    table.rows.push_back(sweep_row(curve, best != nullptr ? *best : curve.points.back()));
  }
  return table;
}

std::string sweep_page(const SweepFigures& figures, const SweepStory& story) {
  Page page("Time against accuracy on " + story.file);
  page.paragraph(story.about);
  page.heading(fmt::format("For a recall of {}", story.recall));
  page.paragraph(fmt::format("The quickest queries came from {}.",
                             describe_choice(figures, quickest_for(figures, story.recall))));
  page.command(story.query_command);
  page.paragraph("For the neighbours of every row, building counts too, and graph has ways of its own:");
  page.command(story.graph_command);
  page.plots(sweep_plots(figures, story.recall));

  page.heading("For other recalls");
  TextTable choices{2, {{"Wanted", "Options", "Recall", "Query ms", "Build s"}}};
  for (const double recall : {0.8, 0.9, 0.95, 0.99, 1.0}) {
    const auto [curve, point] = quickest_for(figures, recall);
    choices.rows.push_back({fmt::format("{}", recall), point->options,
                            fmt::format("{:.3f}", recall_of(*point)), three_digits(milliseconds_of(*point)),
                            three_digits(curve->build_seconds)});
  }
  page.table(choices);

  page.heading("All figures");
  TextTable all = empty_sweep_table();
  for (const IndexCurve& curve : figures.curves) {
    for (const Tradeoff& point : curve.points) all.rows.push_back(sweep_row(curve, point));
  }
  page.table(all);
  for (const std::string& reason : figures.skipped) page.paragraph(reason);
  return page.html();
}

}  // namespace rankcover
