#include "launch/dim.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "launch/progress.h"
#include "launch/report.h"

namespace rankcover {
namespace {

std::string dimension_figures(const Dimensions& dimensions) {
  using Json = nlohmann::ordered_json;
  Json figures;
  Json spreads;
  for (const auto& [name, value, spread, over, at_least] : estimates_of(dimensions)) {
    figures[std::string(name)] = value ? Json(*value) : Json();
    spreads[std::string(name)] =
        spread.count == 0
            ? Json()
            : Json{{"over", over},        {"at_least", at_least},          {"count", spread.count},
                   {"mean", spread.mean}, {"deviation", spread.deviation}, {"min", spread.least},
                   {"p10", spread.low},   {"median", spread.median},       {"p90", spread.high},
                   {"max", spread.most}};
  }
  figures["meaning"] = meaning_for_search(dimensions);
  figures["sampled_rows"] = dimensions.centres;
  figures["spread"] = spreads;
  Json& scales = figures["scales"] = Json::array();
  for (const DoublingScale& scale : dimensions.scales) {
    scales.push_back({{"radius", scale.radius},
                      {"mean", scale.of_mean},
                      {"max", scale.of_most},
                      {"ceiling", scale.ceiling}});
  }
  const Correlation& correlation = dimensions.correlation;
  figures["correlation_radii"] =
      correlation.dimension ? Json::array({correlation.from.radius, correlation.to.radius}) : Json();
  figures["identical_pairs"] = correlation.twin_share;
  return figures.dump();
}

}  // namespace

void run(const Context& context, const DimCommand& command) {
  Transport& transport = context.transport;
  DimRequest request = command.request;
  request.search.seed = context.options.seed;
  check_report(transport, command.report, request.input.files, {command.page, request.local});
  const bool piped = is_standard_output(command.page) || is_standard_output(request.local);
  const bool speaks = transport.rank() == 0 && !piped;
  Progress progress(speaks && !context.options.quiet && !command.report.json);
  TextOutputs outputs(transport, {command.page, request.local}, request.input.files, progress);

  const auto [dimensions, summary] = run_dim_job(transport, request, outputs, progress);
  std::string about = fmt::format("Measured around {} of {} ({}), by {}{}.", dimensions.centres,
                                  counted(dimensions.rows, "row"), summary.input,
                                  distance_in_words(request.input, request.search),
                                  dimensions.by_chords ? ", as chords of a sphere" : "");
  if (summary.zero_rows != 0)
    about += fmt::format(" Left out {}.", counted(summary.zero_rows, "zero vector"));
  if (!command.page.empty())
    outputs.append(command.page,
                   transport.rank() == 0 ? dimension_page(dimensions, request.input.name(), about) : "");
  outputs.commit();

  publish(context, command.report,
          {.search = request.search,
           .summary = summary,
           .seconds = progress.finish(),
           .figures = dimension_figures(dimensions)});
  if (speaks && !command.report.json)
    fmt::print("{}\n\n{}\n{}\n", about, estimate_table(dimensions).plain(), meaning_for_search(dimensions));
}

}  // namespace rankcover
