#include "library/arguments.h"

#include <fmt/ranges.h>

#include "coordinator/collectives.h"
#include "library/custom_metric.h"
#include "src/core/error.h"
#include "src/io/input/memory.h"
#include "src/io/input/sparse_arrays.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

NumberType number_type(Element element) { return {element.family, element.bytes}; }

Points take_rows(const DenseRows& rows, const std::string& name, Keeping keeping) {
  check_share(rows.rows);
  return take_matrix(name,
                     {static_cast<const char*>(rows.first), number_type(rows.element), rows.rows,
                      rows.columns, rows.row_step, rows.column_step},
                     keeping);
}

Points take_rows(const SparseRows& rows, const std::string& name, Keeping /*keeping*/) {
  if (rows.offsets.count == 0) return {Kind::kSparse, rows.columns};
  const auto array = [&](const Numbers& numbers, std::string_view part) {
    return array_in_memory(fmt::format("the {} of {}", part, name), static_cast<const char*>(numbers.first),
                           number_type(numbers.element), numbers.count);
  };
  SparseArrays arrays{SparseArrays::Storage::kByRow,
                      {rows.offsets.count - 1, rows.columns},
                      array(rows.offsets, "offsets"),
                      array(rows.indices, "indices"),
                      array(rows.values, "values")};
  return open_sparse_arrays(name, "CSR", std::move(arrays), true)->read_part(0, 1);
}

Points take_rows(const StringRows& rows, const std::string& name, Keeping /*keeping*/) {
  Points points(Kind::kText, 0);
  std::u32string characters;
  for (const std::string_view text : rows.strings) {
    characters.clear();
    if (!decode_utf8(text, characters)) throw InputError("{}[{}] is not valid UTF-8", name, points.size());
    points.push_back(std::as_bytes(std::span(characters)));
  }
  return points;
}

Points take_rows(const ObjectRows& rows, const std::string& /*name*/, Keeping /*keeping*/) {
  return pack_objects(rows);
}

void check_objects(const Rows& rows, std::size_t count, const std::string& name,
                   const std::optional<Distance>& distance) {
  const auto* objects = std::get_if<ObjectRows>(&rows);
  if (objects != nullptr && !distance) throw InputError("{} holds objects, which need a distance", name);
  if (distance && count != 0 && (objects == nullptr || *objects->type.identity != *distance->type.identity))
    throw InputError("{} must be objects of the type that the distance is between", name);
}

}  // namespace

DenseRows v0::dense(Numbers values, std::size_t columns) {
  if (columns == 0 || values.count % columns != 0)
    throw BadInput(fmt::format("{} values do not make whole rows of {} columns", values.count, columns));
  const auto step = static_cast<std::ptrdiff_t>(values.element.bytes);
  return {values.first,
          values.element,
          values.count / columns,
          columns,
          step * static_cast<std::ptrdiff_t>(columns),
          step};
}

SearchRequest request_of(const Options& options, Reach reach) {
  SearchRequest request{.metric = {Spec(options.metric), options.weights, options.box, options.packed},
                        .tfidf = options.tfidf,
                        .index = Spec(options.index),
                        .k = reach.k,
                        .radius = reach.radius,
                        .recall = options.recall,
                        .epsilon = options.epsilon,
                        .seed = options.seed};
  if (options.recall && options.epsilon != 0) throw InputError("give recall or epsilon, not both");
  if (!options.distance) return request;
  if (options.metric != Options().metric) throw InputError("give a metric or a distance, not both");
  use_distance(*options.distance, request.metric);
  // The engine's own distances are so quick that it would scan.
  if (request.index.text() == "auto" && options.distance->triangle_inequality && !options.recall)
    request.index = Spec("cover");
  return request;
}

LoadedData adopt_rows(Transport& transport, const Rows& rows, const std::string& name,
                      const std::optional<Distance>& distance, Keeping keeping) {
  const bool alone = transport.size() == 1;
  const std::string own_name = alone ? name : fmt::format("rank {}'s {}", transport.rank(), name);
  Points points;
  agree(transport, [&] {
    if (distance && !alone) check_copyable(*distance, "go to another rank");
    points = std::visit([&](const auto& some) { return take_rows(some, own_name, keeping); }, rows);
    check_objects(rows, points.size(), own_name, distance);
    if (distance && points.size() == 0) points = Points(Kind::kText, 0);
  });
  return adopt_data(transport, std::move(points), name);
}

void check_same_call(Transport& transport, const std::string& call, const SearchRequest& request) {
  if (transport.size() == 1) return;
  const MetricOptions& metric = request.metric;
  const std::string own = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {}", call, metric.spec.text(), fmt::join(metric.weights, ","),
      fmt::join(metric.box, ","), metric.packed, request.tfidf, request.index.text(), request.k.value_or(0),
      request.radius, request.recall.value_or(0), request.epsilon, request.seed);
  const std::string first = broadcast(transport, own);
  agree(transport, [&] {
    if (own == first) return;
    throw InputError("rank {} makes another call than rank 0, or gives other options; all must be the same",
                     transport.rank());
  });
}

}  // namespace rankcover
