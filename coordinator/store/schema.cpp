#include "coordinator/store/schema.h"

#include "coordinator/collectives.h"
#include "coordinator/preparation.h"
#include "coordinator/zero_rows.h"
#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

std::unique_ptr<Metric> unweighted_metric(const Schema& schema, Kind kind) {
  MetricOptions options = schema.search.metric;
  options.weights.clear();
  return make_metric(options, {kind, schema.columns});
}

Points no_points(const Schema& schema, Kind kind) {
  Points points(kind, schema.columns);
  unweighted_metric(schema, kind)->prepare(points, {});
  return points;
}

std::string_view family_of(Kind kind) {
  if (is_dense(kind)) return "dense rows";
  return kind == Kind::kSparse ? "sparse rows" : name_of(kind);
}

template <class To, class From>
bool holds_exactly(From value) {
  return value >= static_cast<From>(std::numeric_limits<To>::lowest()) &&
         value <= static_cast<From>(std::numeric_limits<To>::max()) && static_cast<To>(value) == value;
}

Kind narrowest_kind(const Points& points) {
  if (points.kind() != Kind::kFloats && points.kind() != Kind::kDoubles) return points.kind();
  return visit_dense(points.kind(), [&]<class T>(T) {
    const std::span<const T> values = values_of<T>(points.bytes());
    if (std::ranges::all_of(values, holds_exactly<std::uint8_t, T>)) return Kind::kBytes;
    if constexpr (std::is_same_v<T, double>) {
      if (!std::ranges::all_of(values, holds_exactly<float, T>)) return Kind::kDoubles;
    }
    return Kind::kFloats;
  });
}

void narrow_to(Points& points, Kind kind) {
  if (kind == points.kind()) return;
  Points narrower(kind, points.columns(), points.size());
  visit_dense(points.kind(), [&]<class From>(From) {
    visit_dense(kind, [&]<class To>(To) {
      std::ranges::transform(points.values<From>(), narrower.values<To>().begin(),
                             [](From value) { return static_cast<To>(value); });
    });
  });
  points = std::move(narrower);
}

}  // namespace

RowForm Schema::row_form() const {
  RowForm form;
  form.strings = metric_compares_strings(search.metric);
  form.prefer_bytes = true;
  return form;
}

std::unique_ptr<Metric> Schema::metric() const { return make_search_metric(search, {kind, columns}); }

OwnedRows Schema::no_rows() const { return {no_points(*this, kind), {}}; }

void Schema::check_fit(DataShape shape, const std::string& file, const std::string& index) const {
  if (family_of(shape.kind) != family_of(kind))
    throw InputError("{} holds {}, but {} holds {}", file, family_of(shape.kind), index, family_of(kind));
  if (is_ragged(kind) || shape.columns == columns) return;
  throw InputError(
      "{} has the wrong dimension: {} columns, where {} has {}{}", file, shape.columns, index, columns,
      selected_columns.empty() ? "" : fmt::format(" (read with --columns {})", selected_columns));
}

// Metrics that convert their rows, to bits or to float64, take any number type.
bool Schema::too_narrow_for(Kind other) const {
  return other > kind && no_points(*this, other).kind() != no_points(*this, kind).kind();
}

void Schema::convert(OwnedRows& rows, const SharedTables& tables, const std::string& file) const {
  if (rows.ids.empty()) {
    rows = no_rows();
    return;
  }
  if (is_dense(kind) && rows.points.kind() < kind) rows.points.widen(kind, columns);
  naming_file(file, [&] {
    unweighted_metric(*this, kind)->prepare(rows.points, rows.ids);
    if (tables.tfidf_rows != 0) apply_tfidf(rows.points, tables.tfidf_counts, tables.tfidf_rows, rows.ids);
  });
}

void Schema::check_weighted(const OwnedRows& rows, const std::string& file) const {
  if (!weighted()) return;
  const std::unique_ptr<Metric> with_weights = metric();
  const Buffer<Row> all = all_rows(rows.ids.size());
  parallel_ranges(all.size(), 1024, [&](std::size_t begin, std::size_t end) {
    OwnedRows copy = rows.gather(std::span(all).subspan(begin, end - begin));
    naming_file(file, [&] { with_weights->prepare(copy.points, copy.ids); });
  });
}

void check_indexable(SearchRequest search) {
  if (!search.k && search.radius == kInfinity) search.k = 1;
  check_index(search.index);
  if (search.index.name() != kAutoIndex && find_index(search.index.name()).graph_only) {
    throw InputError("--index {} only makes graphs and cannot answer outside queries; use rct or lsh",
                     search.index.name());
  }
  check_search(search);
}

void narrow(Points& points) { narrow_to(points, narrowest_kind(points)); }

void narrow_together(Transport& transport, Points& points) {
  narrow_to(points, most_over_ranks(transport, narrowest_kind(points)));
}

LoadedData load_for_index(Transport& transport, const InputRequest& input, Schema& schema,
                          SharedTables& tables) {
  LoadedData data = load_data(transport, input, schema.row_form());
  narrow_together(transport, data.rows.points);
  schema.selected_columns = input.columns;
  agree(transport, [&] {
    if (data.total_rows == 0) throw InputError("{} has 0 rows", data.name);
  });
  adopt_for_index(transport, data, schema, tables);
  return data;
}

void adopt_for_index(Transport& transport, LoadedData& data, Schema& schema, SharedTables& tables) {
  schema.kind = data.rows.points.kind();
  schema.columns = data.rows.points.columns();
  agree(transport, [&] {
    if (schema.search.tfidf && data.total_rows == 0) throw InputError("--tfidf needs rows to count words in");
    std::ignore = schema.metric();
  });
  if (schema.search.tfidf) {
    tables.tfidf_counts = merge_counts(gather_all(transport, count_columns(data.rows.points)));
    tables.tfidf_rows = data.total_rows;
  }
  agree(transport, [&] { schema.convert(data.rows, tables, data.name); });
}

std::vector<Id> make_searchable(const Schema& schema, const Metric& metric, OwnedRows& rows) {
  // Preparing twice changes nothing under the metrics that take weights.
  if (schema.weighted()) metric.prepare(rows.points, rows.ids);
  return take_zero_rows(rows, metric);
}

}  // namespace rankcover
