#include "launch/forecast.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "coordinator/collectives.h"
#include "coordinator/memory_budget.h"
#include "launch/report.h"
#include "src/core/parallel.h"

namespace rankcover {

void print_forecast(const Context& context, const GraphRequest& request, const JobSummary& summary,
                    bool as_json) {
  Transport& transport = context.transport;
  const std::vector<std::uint64_t> points = gather_all(transport, summary.points);
  const std::uint64_t budget = transport.least(request.memory_bytes);
  std::set<std::string> choices;
  for (const auto& [index, space] : gather_all(transport, std::pair(summary.index, summary.space))) {
    if (!index.empty()) choices.insert(fmt::format("{} on {}", index, space));
  }
  if (transport.rank() != 0) return;
  const Forecast& forecast = summary.forecast;
  const auto whole = [](double number) { return static_cast<std::uint64_t>(number); };
  if (as_json) {
    const nlohmann::ordered_json plan{{"rows", summary.rows},
                                      {"points", points},
                                      {"threads", thread_count()},
                                      {"indexes", choices},
                                      {"passes", forecast.passes},
                                      {"memory_bytes", whole(forecast.peak_bytes)},
                                      {"budget_bytes", budget},
                                      {"edges", whole(forecast.edges)},
                                      {"output_bytes", whole(forecast.output_bytes)}};
    return fmt::print("{}\n", plan.dump(2));
  }
  fmt::print("Input:   {} from {} ({})\n", counted(summary.rows, "row"), request.input.name(), summary.input);
  fmt::print("Ranks:   {} of {}, with at most {} each\n", points.size(), counted(thread_count(), "thread"),
             counted(std::ranges::max(points), "row"));
  fmt::print("Plan:    {} distance, index {}, in {} {}\n", request.search.metric.spec.name(),
             fmt::join(choices, " or "), forecast.passes, forecast.passes == 1 ? "pass" : "passes");
  fmt::print("Memory:  about {} per rank, of a budget of {}\n", spell_size(forecast.peak_bytes),
             spell_size(static_cast<double>(budget)));
  fmt::print("Output:  about {} in {}, for {}{}\n", spell_size(forecast.output_bytes),
             request.output.path.string(), request.search.k ? "" : "about ",
             counted(whole(forecast.edges), "edge"));
}

}  // namespace rankcover
