#include "coordinator/preparation.h"

#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/core/sampling.h"
#include "src/distance/tfidf.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

// All ranks' counts of this rank's columns. Each column is summed by one rank, so none holds every
// vocabulary.
ColumnCounts pool_counts(Transport& transport, ColumnCounts own) {
  if (transport.size() == 1) return own;
  std::vector<ColumnCounts> parts(transport.size());
  for (const auto& count : own) parts[scramble(count.first) % parts.size()].push_back(count);
  parts = trade(transport, std::move(parts));
  const ColumnCounts totals = merge_counts(parts);
  for (ColumnCounts& part : parts) {
    for (auto& count : part) count = *std::ranges::lower_bound(totals, count);
  }
  return merge_counts(trade(transport, std::move(parts)));
}

}  // namespace

std::unique_ptr<Metric> make_search_metric(const SearchRequest& request, DataShape shape) {
  std::unique_ptr<Metric> metric = make_metric(request.metric, shape);
  check_index_fits(request.index, *metric);
  if (request.tfidf && shape.kind != Kind::kSparse) {
    throw InputError("--tfidf needs sparse counts (LIBSVM, Matrix Market or SciPy .npz), not {} data",
                     name_of(shape.kind));
  }
  return metric;
}

void naming_file(const std::string& file, const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError& error) {
    throw InputError("{}: {}", file, error.what());
  }
}

std::unique_ptr<Metric> prepare_metric(Transport& transport, const SearchRequest& request, LoadedData& data) {
  Points& points = data.rows.points;
  std::unique_ptr<Metric> metric;
  agree(transport, [&] {
    metric = make_search_metric(request, {points.kind(), points.columns()});
    naming_file(data.name, [&] { metric->prepare(points, data.rows.ids); });
  });
  if (request.tfidf) {
    const ColumnCounts counts = pool_counts(transport, count_columns(points));
    agree(transport, [&] { apply_tfidf(points, counts, data.total_rows, data.rows.ids); });
  }
  metric->set_longest(most_over_ranks(transport, metric->measure_longest(points)));
  return metric;
}

}  // namespace rankcover
