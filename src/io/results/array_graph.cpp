#include "src/io/results/array_graph.h"

#include <cmath>
#include <utility>

#include "src/core/error.h"

namespace rankcover {
namespace {

class ArrayGraphReader final : public GraphReader {
 public:
  ArrayGraphReader(std::string file, GraphInfo info, GraphArrays arrays)
      : GraphReader(std::move(file), std::move(info)), arrays_(std::move(arrays)) {}

 private:
  NeighborLists read_lists(std::span<const Id> rows) override {
    NeighborLists lists;
    std::uint64_t end = 0;
    for (const Id row : rows) {
      std::uint64_t edge = 0;
      std::tie(edge, end) = span_of(row, end);
      for (; edge < end; ++edge) {
        if (!is_missing(arrays_.ids[edge])) lists.neighbors.push_back({distance_at(edge), id_at(edge)});
      }
      lists.offsets.push_back(lists.neighbors.size());
    }
    return lists;
  }

  std::pair<std::uint64_t, std::uint64_t> span_of(Id row, std::uint64_t earlier_end) {
    if (arrays_.bounds) {
      const std::uint64_t begin = arrays_.bounds->index(row, earlier_end, arrays_.ids.size() + 1);
      return {begin, arrays_.bounds->index(row + 1, begin, arrays_.ids.size() + 1)};
    }
    const std::uint64_t k = *info().k;
    if (!arrays_.lengths_inline) return {row * k, (row + 1) * k};
    if (const double length = arrays_.ids[row * (k + 1)]; length != static_cast<double>(k))
      throw InputError("{}, row {}: it has {} values, but the first row has {}", file(), row + 1, length, k);
    return {row * (k + 1) + 1, (row + 1) * (k + 1)};
  }

  // Libraries with unsigned ids have the same bits.
  bool is_missing(double id) const {
    return id == -1 || (id == 0xffffffff && arrays_.ids.type() == NumberType{'u', 4});
  }

  Id id_at(std::uint64_t edge) {
    const double id = arrays_.ids[edge];
    if (!(id >= 0 && id < static_cast<double>(kIndexLimit)) || id != std::floor(id))
      arrays_.ids.refuse(edge, fmt::format("{} is not an id; -1 marks a missing neighbour", id));
    return static_cast<Id>(id);
  }

  double distance_at(std::uint64_t edge) {
    if (!arrays_.distances) return 0;
    const double distance = (*arrays_.distances)[edge];
    if (std::isnan(distance)) arrays_.distances->refuse(edge, "NaN is not a distance");
    return distance;
  }

  GraphArrays arrays_;
};

}  // namespace

std::unique_ptr<GraphReader> open_array_graph(const std::filesystem::path& path, GraphInfo info,
                                              GraphArrays arrays) {
  const std::vector<std::uint64_t>& shape = arrays.ids.shape();
  const bool shaped = arrays.bounds ? arrays.bounds->size() > 0 : info.k || shape.size() == 2;
  if (!shaped || (arrays.distances && arrays.distances->shape() != shape))
    throw InputError("{}: the shapes of its arrays do not fit a graph", path.string());
  if (arrays.bounds) {
    info.rows = arrays.bounds->size() - 1;
  } else if (!info.k) {
    info.rows = shape[0];
    info.k = shape[1];
  }
  info.edges = info.k ? info.rows * *info.k : arrays.ids.size();
  info.has_distances = arrays.distances.has_value();
  return std::make_unique<ArrayGraphReader>(path.string(), std::move(info), std::move(arrays));
}

}  // namespace rankcover
