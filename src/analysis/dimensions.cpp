#include "src/analysis/dimensions.h"

#include <fmt/format.h>

#include <cmath>

namespace rankcover {
namespace {

// The scale at which covers are largest.
DoublingScale peak_scale(const Dimensions& dimensions) {
  if (dimensions.scales.empty()) return {};
  return std::ranges::max(dimensions.scales, {}, &DoublingScale::of_mean);
}

// Seen from an outlier all rows are almost equally far, and its dimension of thousands would swamp a mean.
std::vector<double> without_outliers(std::vector<double> local) {
  const double most = 10 * spread_of(local).median;
  std::erase_if(local, [&](double dimension) { return dimension > most; });
  return local;
}

std::string distance_label(const Dimensions& dimensions) {
  return dimensions.by_chords ? "Distance, as a chord" : "Distance";
}

// The few furthest pairs would squeeze the rest together.
Plot distance_plot(const Dimensions& dimensions) {
  constexpr int kBins = 40;
  const std::vector<PairShare>& curve = dimensions.correlation.curve;
  Series pairs{.name = "pairs of different rows", .stroke = Stroke::kLine};
  const auto last = std::ranges::lower_bound(curve, 0.995, {}, &PairShare::share);
  if (last != curve.end()) {
    const double width = last->radius / kBins;
    // A shell's pairs are spread over its width, or bins would get uneven numbers of shells.
    const auto share_within = [&](double radius) {
      const auto next = std::ranges::lower_bound(curve, radius, {}, &PairShare::radius);
      if (next == curve.end()) return 1.0;
      const PairShare before = next == curve.begin() ? PairShare{0, 0} : *(next - 1);
      const double start = std::max(before.radius, next->radius * (1 - 1.0 / BallSizes::kShellsPerDoubling));
      return std::lerp(before.share, next->share, std::max(0.0, (radius - start) / (next->radius - start)));
    };
    for (int bin = 0; bin < kBins; ++bin) {
      const double percent = 100 * (share_within((bin + 1) * width) - share_within(bin * width));
      pairs.points.insert(pairs.points.end(), {{bin * width, percent}, {(bin + 1) * width, percent}});
    }
    pairs.points.push_back({last->radius, 0});
  }
  return {"Distances between rows",
          {distance_label(dimensions)},
          {"Pairs, %"},
          {pairs},
          "The narrower the hump beside its distance from 0, the less an index can prune."};
}

Plot percentile_plot(const Dimensions& dimensions) {
  constexpr std::size_t kSteps = 100;
  const auto percentiles = [](const char* name, std::size_t look, std::vector<double> values) {
    Series series{name, look, Stroke::kLine};
    std::ranges::sort(values);
    for (std::size_t step = 0; step <= kSteps && !values.empty(); ++step)
      series.points.push_back({static_cast<double>(step), values[step * (values.size() - 1) / kSteps]});
    return series;
  };
  return {
      "Dimension around each sampled row",
      {"Percentile of the rows"},
      {"Dimension"},
      {percentiles("generalized", 0, without_outliers(dimensions.local)),
       percentiles("expansion", 1, dimensions.expansions)},
      "The generalized estimate is the mean of its curve, and the expansion estimate the top of its own."};
}

Plot doubling_plot(const Dimensions& dimensions) {
  Series mean{"mean", 0};
  Series most{"largest", 1};
  Series ceiling{"one for each row used", 6, Stroke::kDashes};
  for (const DoublingScale& scale : dimensions.scales) {
    mean.points.push_back({scale.radius, scale.of_mean});
    most.points.push_back({scale.radius, scale.of_most});
    ceiling.points.push_back({scale.radius, scale.ceiling});
  }
  return {"Doubling dimension at each scale",
          {"Radius of the ball", true},
          {"log2 of the covering balls"},
          {ceiling, most, mean},
          "Balls of half the radius that cover a ball. Near the dashes there are too few rows to tell."};
}

std::vector<Plot> correlation_plots(const Dimensions& dimensions) {
  const Correlation& correlation = dimensions.correlation;
  Series curve{"pairs", 0, Stroke::kLine};
  Series slopes{"slope", 0};
  const PairShare* before = nullptr;
  for (const PairShare& point : correlation.curve) {
    curve.points.push_back({point.radius, point.share});
    if (before != nullptr && point.share < 2 * before->share && &point != &correlation.curve.back()) continue;
    // The first pairs are too few to give a slope.
    if (before != nullptr && before->share >= 16 * correlation.curve.front().share) {
      slopes.points.push_back(
          {std::sqrt(before->radius) * std::sqrt(point.radius),
           std::log(point.share / before->share) / std::log(point.radius / before->radius)});
    }
    before = &point;
  }
  Series line{"fitted stretch", 1, Stroke::kDashes};
  Series level = line;
  if (correlation.dimension) {
    for (const PairShare& end : {correlation.from, correlation.to}) {
      line.points.push_back({end.radius, end.share});
      level.points.push_back({end.radius, *correlation.dimension});
    }
  }
  return {{"Pairs within a distance",
           {distance_label(dimensions), true},
           {"Share of pairs", true},
           {curve, line},
           "The correlation dimension is the slope of the longest straight stretch."},
          {"Correlation dimension at each scale",
           {distance_label(dimensions), true},
           {"Slope"},
           {slopes, level},
           "Without a plateau, the data has no one dimension."}};
}

}  // namespace

std::vector<Estimate> estimates_of(const Dimensions& dimensions) {
  const auto if_any = [](const Spread& spread, double value) {
    return spread.count == 0 ? std::nullopt : std::optional(value);
  };
  const Spread expansions = spread_of(dimensions.expansions);
  const Spread local = spread_of(dimensions.local);
  const DoublingScale peak = peak_scale(dimensions);
  // The smallest ball that counts has 10 rows, and can grow to no more than all.
  const bool all_rows_reached = expansions.most > std::log2(static_cast<double>(dimensions.rows) / 10) - 0.5;
  return {
      {"expansion", if_any(expansions, expansions.most), expansions, "rows",
       all_rows_reached && expansions.count != 0},
      {"generalized", if_any(local, spread_of(without_outliers(dimensions.local)).mean), local, "rows"},
      {"doubling", peak.of_mean, peak.spread, "balls", peak.of_mean > 0 && peak.of_mean > peak.ceiling - 1},
      {"correlation", dimensions.correlation.dimension, dimensions.correlation.spread, "groups"}};
}

TextTable estimate_table(const Dimensions& dimensions) {
  TextTable table{1, {{"Dimension", "Estimate", "10%", "Median", "90%", "Spread over"}}};
  for (const auto& [name, value, spread, over, at_least] : estimates_of(dimensions)) {
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {std::string(name), value ? fmt::format("{}{:.2f}", at_least ? ">= " : "", *value) : "undefined"};
    for (const double figure : {spread.low, spread.median, spread.high})
      row.push_back(spread.count == 0 ? "" : fmt::format("{:.2f}", figure));
    row.push_back(fmt::format("{} {}", spread.count, over));
  }
  return table;
}

// A tree halves the rows about log2(rows) times, and prunes once it has cut along most of the dimensions.
std::string meaning_for_search(const Dimensions& dimensions) {
  constexpr std::uint64_t kFewRows = 2000;
  constexpr double kHopeless = 50;
  if (dimensions.rows < kFewRows)
    return fmt::format("With only {} rows these figures are rough, and even a scan is quick.",
                       dimensions.rows);
  const Spread local = spread_of(dimensions.local);
  if (local.count == 0)
    return "The sampled rows' neighbours are all equally far, so ties, not dimension, decide the cost of a "
           "search.";
  const std::string start =
      fmt::format("With about {:.0f} dimension{} around a typical row and {} rows",
                  std::max(1.0, local.median), local.median < 1.5 ? "" : "s", dimensions.rows);
  const double halvings = std::log2(static_cast<double>(dimensions.rows));
  if (local.median <= 0.5 * halvings)
    return start + ", an exact tree can skip nearly all rows, so approximate search has little to add.";
  if (local.median <= 0.7 * halvings)
    return start + ", an exact tree can skip many rows, and approximate search may be somewhat quicker.";
  if (local.median <= kHopeless)
    return start + ", exact search must look at much of the data, so try --recall 0.95 if it is too slow.";
  return start + ", near and far rows are almost equally far, so expect no index to beat a scan by much.";
}

std::string dimension_page(const Dimensions& dimensions, const std::string& file, const std::string& about) {
  Page page("Intrinsic dimension of " + file);
  page.paragraph(about);
  page.paragraph(meaning_for_search(dimensions));
  page.table(estimate_table(dimensions));
  std::vector<Plot> plots{distance_plot(dimensions), percentile_plot(dimensions)};
  for (Plot& plot : correlation_plots(dimensions)) plots.push_back(std::move(plot));
  plots.push_back(doubling_plot(dimensions));
  page.plots(plots);
  return page.html();
}

}  // namespace rankcover
