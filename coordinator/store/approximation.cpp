#include "coordinator/store/approximation.h"

#include "coordinator/accuracy/worth.h"
#include "src/index/registry.h"

namespace rankcover {

std::optional<Approximation> worthwhile_approximation(Transport& transport, const SearchRequest& request,
                                                      const Setting& setting, std::size_t own_rows) {
  if (request.index.name() != kAutoIndex || request.recall.value_or(1) == 1) return std::nullopt;
  // Without principal axes the forecast is for comparing each pair once, which outside queries cannot do.
  const double exact_cycles =
      (setting.projection == nullptr ? 2 : 1) * foreseen_exact_cycles(transport, setting, own_rows);
  if (!approximation_may_pay(exact_cycles, setting)) return std::nullopt;
  return Approximation{likeliest_approximate_index(setting.metric, setting.goal, false), exact_cycles};
}

}  // namespace rankcover
