// From the engine's lists to the caller's arrays.
#pragma once

#include <mutex>

#include "coordinator/graph_rows.h"
#include "coordinator/loading.h"
#include "rankcover/rankcover.h"

namespace rankcover {

struct Neighbors::Arrays {
  Buffer<std::int64_t> offsets{0};
  Buffer<std::int64_t> ids;
  Buffer<double> distances;
  std::int64_t first_row = 0;
  std::optional<double> recall;
};

class NeighborsBuilder {
 public:
  // Collective. Lists will come for each of this rank's rows.
  NeighborsBuilder(Transport& transport, const LoadedData& data, std::optional<std::uint64_t> k);

  // The lists come all in order, or all by id from any threads, each of k.
  void append(std::span<const NeighborLists* const> batches);
  void place(const GraphRows& some);
  [[nodiscard]] Neighbors finish(std::optional<double> recall);

 private:
  std::size_t rows_;
  std::size_t k_;
  std::once_flag sized_;
  std::shared_ptr<Neighbors::Arrays> arrays_ = std::make_shared<Neighbors::Arrays>();
};

}  // namespace rankcover
