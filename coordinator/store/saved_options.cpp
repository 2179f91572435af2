#include "coordinator/store/saved_options.h"

#include <sstream>

#include "src/core/error.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

// The spec's other parameters stay.
Spec with_effort(const Spec& spec, std::optional<double> effort) {
  if (!is_approximate(spec)) return spec;
  const std::string key = fmt::format("{}=", find_index(spec.name()).effort);
  std::string kept = effort ? fmt::format(",{}{}", key, *effort) : "";
  std::istringstream parameters(spec.text().substr(std::min(spec.text().size(), spec.name().size() + 1)));
  for (std::string parameter; std::getline(parameters, parameter, ',');)
    kept += parameter.starts_with(key) ? "" : "," + parameter;
  return Spec(kept.empty() ? spec.name() : spec.name() + ":" + kept.substr(1));
}

bool is_same_structure(const Spec& asked, const Spec& saved) {
  if (asked.name() == kAutoIndex && asked.text() == asked.name()) return true;
  const std::string structure = with_effort(asked, std::nullopt).text();
  return structure == saved.name() || structure == with_effort(saved, std::nullopt).text();
}

}  // namespace

SearchRequest with_saved(const QueryRequest& request, const SearchRequest& saved) {
  const SearchRequest& asked = request.search;
  const auto refuse_if = [&](bool differs, std::string_view option, const std::string& built) {
    if (!differs) return;
    throw InputError("{}: {} was built {}; leave the option out, or build another index", option,
                     request.source.name(), built);
  };
  check_index(asked.index);
  refuse_if(request.metric_given && asked.metric.spec.text() != saved.metric.spec.text(), "--metric",
            "with " + saved.metric.spec.text());
  refuse_if(!asked.metric.box.empty() && asked.metric.box != saved.metric.box, "--box",
            saved.metric.box.empty() ? "without it" : "with another box");
  refuse_if(asked.metric.packed && !saved.metric.packed, "--packed", "without it");
  refuse_if(asked.tfidf && !saved.tfidf, "--tfidf", "without it");
  refuse_if(!is_same_structure(asked.index, saved.index), "--index", "with " + saved.index.text());

  SearchRequest search = asked;
  search.metric = saved.metric;
  if (!asked.metric.weights.empty()) search.metric.weights = asked.metric.weights;
  search.tfidf = saved.tfidf;
  search.seed = saved.seed;
  const std::optional<double> effort = given_effort(asked.index);
  search.index = effort || asked.recall ? with_effort(saved.index, effort) : saved.index;
  if (!effort && !asked.recall && is_approximate(saved.index)) search.recall = saved.recall;
  return search;
}

}  // namespace rankcover
