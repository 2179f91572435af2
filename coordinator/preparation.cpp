#include "coordinator/preparation.h"

#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/distance/tfidf.h"
#include "src/index/registry.h"

namespace rankcover {

std::unique_ptr<Metric> prepare_metric(Transport& transport, const SearchRequest& request, LoadedData& data) {
  Points& points = data.rows.points;
  std::unique_ptr<Metric> metric;
  agree(transport, [&] {
    metric = make_metric(request.metric, {points.kind(), points.columns()});
    check_index_fits(request.index, *metric);
    if (request.tfidf && points.kind() != Kind::kSparse) {
      throw InputError("--tfidf needs sparse counts (LIBSVM, Matrix Market or SciPy .npz), not {} data",
                       name_of(points.kind()));
    }
    try {
      metric->prepare(points, data.rows.ids);
    } catch (const InputError& error) {
      throw InputError("{}: {}", data.name, error.what());
    }
  });
  if (request.tfidf) {
    const ColumnCounts counts = merge_counts(gather_all(transport, count_columns(points)));
    agree(transport, [&] { apply_tfidf(points, counts, data.total_rows, data.rows.ids); });
  }
  metric->set_longest(std::ranges::max(gather_all(transport, metric->measure_longest(points))));
  return metric;
}

}  // namespace rankcover
