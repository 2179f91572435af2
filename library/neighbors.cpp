#include "library/neighbors.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

void write_edges(std::span<const Neighbor> neighbors, std::size_t first_edge, Neighbors::Arrays& arrays) {
  std::int64_t* id = arrays.ids.data() + first_edge;
  double* distance = arrays.distances.data() + first_edge;
  for (const Neighbor& neighbor : neighbors) {
    *id++ = static_cast<std::int64_t>(neighbor.id);
    *distance++ = neighbor.distance;
  }
}

}  // namespace

std::span<const std::int64_t> Neighbors::offsets() const { return arrays_->offsets; }
std::span<const std::int64_t> Neighbors::ids() const { return arrays_->ids; }
std::span<const double> Neighbors::distances() const { return arrays_->distances; }
std::int64_t Neighbors::first_row() const { return arrays_->first_row; }
std::optional<double> Neighbors::recall() const { return arrays_->recall; }

NeighborsBuilder::NeighborsBuilder(Transport& transport, const LoadedData& data,
                                   std::optional<std::uint64_t> k)
    : rows_(data.rows.ids.size()), k_(k.value_or(0)) {
  const std::vector<std::int64_t> counts = gather_all(transport, static_cast<std::int64_t>(rows_));
  arrays_->first_row = std::reduce(counts.data(), counts.data() + transport.rank());
}

void NeighborsBuilder::append(std::span<const NeighborLists* const> batches) {
  Neighbors::Arrays& arrays = *arrays_;
  // Only now is k known to be within reason.
  arrays.offsets.reserve(rows_ + 1);
  arrays.ids.reserve(rows_ * k_);
  arrays.distances.reserve(rows_ * k_);
  std::vector<std::pair<std::size_t, std::size_t>> starts{{arrays.offsets.size(), arrays.ids.size()}};
  for (const NeighborLists* lists : batches)
    starts.emplace_back(starts.back().first + lists->size(), starts.back().second + lists->neighbors.size());
  arrays.offsets.resize(starts.back().first);
  arrays.ids.resize(starts.back().second);
  arrays.distances.resize(starts.back().second);
  parallel_for(batches.size(), [&](std::size_t batch) {
    const NeighborLists& lists = *batches[batch];
    const auto [first_end, first_edge] = starts[batch];
    for (std::size_t row = 0; row < lists.size(); ++row)
      arrays.offsets[first_end + row] = static_cast<std::int64_t>(first_edge + lists.offsets[row + 1]);
    write_edges(lists.neighbors, first_edge, arrays);
  });
}

void NeighborsBuilder::place(const GraphRows& some) {
  Neighbors::Arrays& arrays = *arrays_;
  std::call_once(sized_, [&] {
    arrays.offsets.resize(rows_ + 1);
    for (std::size_t row = 0; row <= rows_; ++row) arrays.offsets[row] = static_cast<std::int64_t>(row * k_);
    arrays.ids.resize(rows_ * k_);
    arrays.distances.resize(rows_ * k_);
  });
  // Only a NaN shortens a list, and the borrowed rows had none when they were checked.
  if (some.lists.neighbors.size() != some.ids.size() * k_)
    throw InputError("data changed while its graph was being found");
  some.for_each_list(
      [&](Id row) {
        fetch_early(&arrays.ids[row * k_], k_ * sizeof(std::int64_t) + 56);
        fetch_early(&arrays.distances[row * k_], k_ * sizeof(double) + 56);
      },
      [&](Id row, std::span<const Neighbor> list) { write_edges(list, row * k_, arrays); });
}

Neighbors NeighborsBuilder::finish(std::optional<double> recall) {
  arrays_->recall = recall;
  return Neighbors(std::move(arrays_));
}

}  // namespace rankcover
