#include "coordinator/search_request.h"

#include "src/core/error.h"
#include "src/index/registry.h"

namespace rankcover {

namespace {

void check_accuracy(const SearchRequest& request) {
  const std::string& index = request.index.name();
  if (const double recall = request.recall.value_or(1); !(recall > 0 && recall <= 1))
    throw InputError("--recall must be above 0 and at most 1, as in 0.95, not {}", recall);
  if (!(request.epsilon >= 0 && request.epsilon <= 1e6))
    throw InputError("--epsilon must be from 0 to 1e6, not {}", request.epsilon);
  if (request.epsilon != 0 && metric_traits(request.metric).may_be_negative) {
    throw InputError("--epsilon has no meaning for {}, whose distances may be negative; use --recall",
                     request.metric.spec.name());
  }
  if (request.epsilon != 0 && is_approximate(request.index))
    throw InputError("--index {} cannot promise an --epsilon; use --recall, or a tree such as kd or cover",
                     index);
  if (request.recall && given_effort(request.index))
    throw InputError("--recall sets the {} of {} itself; give one or the other", find_index(index).effort,
                     index);
  if (!request.k && is_approximate(request.index) && find_index(index).graph_only)
    throw InputError("--index {} needs -k; for a radius use lsh or rct", index);
}

}  // namespace

bool is_approximate(const SearchRequest& request) {
  return request.recall.has_value() || request.epsilon != 0 || is_approximate(request.index);
}

void check_search(const SearchRequest& request) {
  check_metric(request.metric);
  check_index(request.index);
  check_accuracy(request);
  if (request.k == 0) throw InputError("-k must be at least 1");
  if (!request.k && !std::isfinite(request.radius)) throw InputError("--radius must be a finite number");
  if (request.radius < 0 && !metric_traits(request.metric).may_be_negative)
    throw InputError("--radius must not be negative");
}

}  // namespace rankcover
