// From the engine's lists to the caller's arrays.
#pragma once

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

  void append(std::span<const NeighborLists* const> batches);
  [[nodiscard]] Neighbors finish(std::optional<double> recall);

 private:
  std::size_t rows_;
  std::size_t k_;
  std::shared_ptr<Neighbors::Arrays> arrays_ = std::make_shared<Neighbors::Arrays>();
};

}  // namespace rankcover
