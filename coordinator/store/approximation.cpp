#include "coordinator/store/approximation.h"

#include "coordinator/accuracy/worth.h"
#include "src/index/registry.h"

namespace rankcover {

std::optional<Approximation> worthwhile_approximation(Transport& transport, const SearchRequest& request,
                                                      const Setting& setting, std::size_t own_rows,
                                                      bool saved) {
  if (request.index.name() != kAutoIndex || request.recall.value_or(1) == 1) return std::nullopt;
  // The forecast is for a graph, where a pair costs half as much. But with principal axes, exact answers to
  // one job's queries are done before an approximate index is built and calibrated.
  const double factor = saved || setting.projection == nullptr ? 2 : 1;
  const double exact_cycles = factor * foreseen_exact_cycles(transport, setting, own_rows);
  if (!approximation_may_pay(exact_cycles, setting)) return std::nullopt;
  return Approximation{likeliest_approximate_index(setting.metric, setting.goal, false), exact_cycles};
}

}  // namespace rankcover
